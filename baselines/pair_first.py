"""PairFirst, this project's own model: decide the type pair, then point at its arguments."""

from collections.abc import Sequence

import numpy as np
import torch
from pydantic import PositiveInt
from torch import Tensor
from torch.nn import functional

from ece_bench.nn import Batch, Instance, SchemeAdapter, Span, Task, TokenPair
from ece_bench.nn.heads import ConditionalLayerNorm, SpanScorer
from ece_bench.nn.instances import one_pair_per_types
from ece_bench.nn.layers import IMPOSSIBLE, BiLSTM, Dropout
from ece_bench.settings import Settings

from .type_pair_first import Sides, TypePairNetwork, side_role_spans

# Occurrences too faint to matter even when summed.
FAINT = 0.01


class PairFirstConfig(Settings):
    pointer_width: PositiveInt = 128


class PairFirstNetwork(TypePairNetwork):
    def __init__(self, config: PairFirstConfig, task: Task) -> None:
        statistics = task.statistics
        counts = torch.tensor(statistics.type_pairs)
        super().__init__(
            config, task, prior=((counts + 0.1) / (statistics.instances + 1)).clamp(max=0.5).logit()
        )
        width = self.encoder.width
        self.modulation = ConditionalLayerNorm(width, 2 * width)
        self.lstm = BiLSTM(width, 2 * (config.pointer_width // 2))
        self.dropout = Dropout(0.1)
        self.pointer = SpanScorer(
            width + 2 * (config.pointer_width // 2),
            2 * task.roles,
            statistics.longest_span,
            statistics.arguments_per_token / (2 * task.roles),
        )

    def span_logits(self, tokens: Tensor, condition: Tensor, mask: Tensor) -> Tensor:
        """[pairs, side-roles, first token, length - 1]"""
        tokens = self.modulation(tokens, condition)
        return self.pointer(torch.cat([tokens, self.dropout(self.lstm(tokens, mask))], -1), mask)

    def argument_loss(
        self,
        tokens: Tensor,
        condition: Tensor,
        mask: Tensor,
        gold: Sequence[tuple[int, TokenPair]],
        batch: Batch,
    ) -> Tensor:
        """Arguments are scored as strings, so any occurrence will do: the odds of a string are
        the sum of the odds of its occurrences."""
        logits = self.span_logits(tokens, condition, mask)
        strings = list(
            dict.fromkeys(
                tuple(
                    (row, channel, o.first, o.last - o.first)
                    for o in batch.instances[text].occurrences(span)
                )
                for row, (text, pair) in enumerate(gold)
                for channel, span in side_role_spans(pair, self.task.roles)
            )
        )
        loss = functional.softplus(logits).sum()
        if not strings:
            return loss
        occurrences = logits[batch.index([cell for cells in strings for cell in cells], 4)]
        owners = np.repeat(np.arange(len(strings)), list(map(len, strings)))
        own = batch.tensor(owners == np.arange(len(strings))[:, None])
        string_logits = occurrences.where(own, IMPOSSIBLE).logsumexp(1)
        return (
            loss
            - functional.softplus(occurrences).sum()
            + functional.softplus(-string_logits).sum()
        )

    def arguments(
        self,
        tokens: Tensor,
        condition: Tensor,
        mask: Tensor,
        found: Sequence[tuple[int, TokenPair]],
        batch: Batch,
    ) -> list[Sides]:
        """A string's probability is P(pair) x P(argument), given to its likeliest occurrence."""
        odds = self.span_logits(tokens, condition, mask).clamp(max=30).exp()
        arguments = []
        for (text, pair), cells in zip(
            found, self.task.likely(odds, per_pair=8, floor=FAINT), strict=True
        ):
            strings: dict[tuple[int, tuple[int, ...]], list[Span]] = {}
            for (channel, first, extent), odd in cells:
                span = Span(channel % self.task.roles, first, first + extent, odd)
                strings.setdefault((channel, batch.instances[text].string(span)), []).append(span)
            sides: Sides = ([], [])
            for (channel, _), spans in strings.items():
                total = sum(span.probability for span in spans)
                best = max(spans, key=lambda span: span.probability)
                probability = pair.probability * total / (1 + total)
                sides[channel // self.task.roles].append(best._replace(probability=probability))
            arguments.append(sides)
        return arguments


class PairFirst(SchemeAdapter):
    Config = PairFirstConfig
    network = PairFirstNetwork

    def through_scheme(self, instance: Instance) -> list[TokenPair]:
        return one_pair_per_types(instance.pairs)
