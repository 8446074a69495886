"""PairFirst, this project's own model: decide the type pair, then point at its arguments."""

from collections.abc import Sequence

import numpy as np
import torch
from pydantic import NonNegativeFloat, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from ece_bench.nn import Batch, Instance, SchemeAdapter, Span, Task, TokenPair
from ece_bench.nn.encoders.base import Encoded
from ece_bench.nn.heads import ConditionalLayerNorm, SpanScorer, TypeHead
from ece_bench.nn.instances import one_pair_per_types
from ece_bench.nn.layers import BiLSTM, Dropout
from ece_bench.nn.losses import sparse_cross_entropy
from ece_bench.nn.precision import MASKED_LOGIT
from ece_bench.settings import Settings

from .components.type_pair_first import Link, PairRows, Sides, TypePairNetwork, side_role_spans

# Occurrences too faint to matter even when summed.
FAINT = 0.01


class PairFirstConfig(Settings):
    pointer_width: PositiveInt = 256
    # Weights of two further losses: a softmax in which a text's type pairs compete, and one on
    # the cause and effect types apart, which rare pairs share with common ones.
    competition: NonNegativeFloat = 2.0
    side_types: NonNegativeFloat = 1.0


class PairFirstNetwork(TypePairNetwork):
    def __init__(self, config: PairFirstConfig, task: Task) -> None:
        statistics = task.statistics
        super().__init__(config, task, type_prior=True)
        width = self.encoder.width
        self.side_head = TypeHead(width, 2 * task.types)
        self.side_reading = nn.Linear(width, width)
        self.modulation = ConditionalLayerNorm(width, 2 * width)
        self.lstm = BiLSTM(width, 2 * (config.pointer_width // 2))
        self.dropout = Dropout(0.1)
        self.pointer = SpanScorer(
            width + 2 * (config.pointer_width // 2),
            2 * task.roles,
            statistics.longest_span,
            statistics.arguments_per_token / (2 * task.roles),
        )

    def _links_and_sides(self, encoded: Encoded, batch: Batch) -> tuple[Tensor, Tensor]:
        """Each type reads the text twice, as a cause and as an effect, before the two are paired.

        Logits [texts, cause types, effect types] and [texts, sides, types].
        """
        sides, readings = self.side_head(encoded.tokens, batch.mask)
        as_cause, as_effect = self.side_reading(readings).chunk(2, 1)
        links = self.type_links(encoded.types + as_cause, encoded.types + as_effect)
        return links, sides.unflatten(1, (2, -1))

    def link_logits(self, encoded: Encoded, batch: Batch) -> Tensor:
        return self._links_and_sides(encoded, batch)[0]

    def link_loss(self, encoded: Encoded, links: Sequence[Link], batch: Batch) -> Tensor:
        logits, sides = self._links_and_sides(encoded, batch)
        competing = logits.flatten(1).log_softmax(1).view(logits.shape)[batch.index(links, 3)]
        side_types = [(text, *side) for text, *types in links for side in enumerate(types)]
        return (
            sparse_cross_entropy(logits, links, batch)
            - self.config.competition * competing.sum()
            + self.config.side_types * sparse_cross_entropy(sides, side_types, batch)
        )

    def span_logits(self, rows: PairRows) -> Tensor:
        """[pairs, side-roles, first token, length - 1]"""
        tokens, mask = self.modulation(rows.tokens, rows.condition), rows.mask
        return self.pointer(torch.cat([tokens, self.dropout(self.lstm(tokens, mask))], -1), mask)

    def argument_loss(self, rows: PairRows, batch: Batch) -> Tensor:
        """Arguments are scored as strings, so any occurrence will do: the odds of a string are
        the sum of the odds of its occurrences."""
        logits = self.span_logits(rows)
        strings = list(
            dict.fromkeys(
                tuple(
                    (row, channel, o.first, o.last - o.first)
                    for o in batch.instances[text].occurrences(span)
                )
                for row, (text, pair) in enumerate(zip(rows.texts, rows.pairs, strict=True))
                for channel, span in side_role_spans(pair, self.task.roles)
            )
        )
        loss = functional.softplus(logits).sum()
        if not strings:
            return loss
        occurrences = logits[batch.index([cell for cells in strings for cell in cells], 4)]
        owners = np.repeat(np.arange(len(strings)), list(map(len, strings)))
        own = batch.tensor(owners == np.arange(len(strings))[:, None])
        string_logits = occurrences.where(own, MASKED_LOGIT).logsumexp(1)
        return (
            loss
            - functional.softplus(occurrences).sum()
            + functional.softplus(-string_logits).sum()
        )

    def arguments(self, rows: PairRows, batch: Batch) -> list[Sides]:
        """A string's probability is P(pair) x P(argument), given to its likeliest occurrence."""
        odds = self.span_logits(rows).clamp(max=30).exp()
        arguments = []
        likely = self.task.likely(odds, per_pair=8, floor=FAINT)
        for text, pair, cells in zip(rows.texts, rows.pairs, likely, strict=True):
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
