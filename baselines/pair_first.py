"""PairFirst, this project's own model: decide the type pair, then point at its arguments."""

from collections.abc import Sequence

import numpy as np
import torch
from pydantic import NonNegativeFloat, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from ece_bench.nn import Batch, Span, Task
from ece_bench.nn.encoders.base import Encoded
from ece_bench.nn.heads import ConditionalLayerNorm, SpanScorer, TypeHead
from ece_bench.nn.layers import BiLSTM, Dropout
from ece_bench.nn.losses import sparse_cross_entropy
from ece_bench.nn.precision import MASKED_LOGIT
from ece_bench.settings import Settings

from .components.type_pair_first import (
    Link,
    PairRows,
    Sides,
    TypePairAdapter,
    TypePairNetwork,
    side_role_spans,
)

# Occurrences with lower odds are ignored: they add little even when summed.
MIN_ODDS = 0.01


class PairFirstConfig(Settings):
    """PairFirst's settings."""

    pointer_width: PositiveInt = 256
    # Weights of two auxiliary losses: a softmax over a text's type pairs, and a binary loss on
    # the cause types and effect types separately, which lets rare pairs learn from common ones.
    competition: NonNegativeFloat = 2.0
    side_types: NonNegativeFloat = 1.0


class PairFirstNetwork(TypePairNetwork):
    """Scores type pairs, then spans conditioned on each pair: P(pair) P(argument | pair)."""

    def __init__(self, config: PairFirstConfig, task: Task) -> None:
        statistics = task.statistics
        super().__init__(config, task, type_prior=True)
        width, lstm_width = self.encoder.width, 2 * (config.pointer_width // 2)
        self.side_head = TypeHead(width, 2 * task.types)
        self.side_reading = nn.Linear(width, width)  # projects the pooled vectors
        self.modulation = ConditionalLayerNorm(width, 2 * width)
        self.lstm = BiLSTM(width, lstm_width)
        self.dropout = Dropout(0.1)
        self.pointer = SpanScorer(
            width + lstm_width,
            2 * task.roles,
            statistics.longest_span,
            statistics.arguments_per_token / (2 * task.roles),
        )

    def _links_and_sides(self, encoded: Encoded, batch: Batch) -> tuple[Tensor, Tensor]:
        """Return logits [texts, cause types, effect types] and [texts, sides, types].

        Each type gets two attention-pooled vectors, one as a cause and one as an effect.
        """
        sides, pooled = self.side_head(encoded.tokens, batch.mask)
        as_cause, as_effect = self.side_reading(pooled).chunk(2, 1)
        links = self.type_links(encoded.types + as_cause, encoded.types + as_effect)
        return links, sides.unflatten(1, (2, -1))

    def link_logits(self, encoded: Encoded, batch: Batch) -> Tensor:
        return self._links_and_sides(encoded, batch)[0]

    def link_loss(self, encoded: Encoded, links: Sequence[Link], batch: Batch) -> Tensor:
        logits, sides = self._links_and_sides(encoded, batch)
        log_probabilities = logits.flatten(1).log_softmax(1).view(logits.shape)
        competition_loss = -log_probabilities[batch.index(links, 3)].sum()
        side_types = [(text, *side) for text, *types in links for side in enumerate(types)]
        return (
            sparse_cross_entropy(logits, links, batch)
            + self.config.competition * competition_loss
            + self.config.side_types * sparse_cross_entropy(sides, side_types, batch)
        )

    def span_logits(self, rows: PairRows) -> Tensor:
        """Return logits [pairs, side-roles, first token, length - 1]."""
        tokens, mask = self.modulation(rows.tokens, rows.condition), rows.mask
        return self.pointer(torch.cat([tokens, self.dropout(self.lstm(tokens, mask))], -1), mask)

    def argument_loss(self, rows: PairRows, batch: Batch) -> Tensor:
        """Binary cross-entropy over argument strings, whose odds are summed over occurrences.

        The metrics compare strings, so any occurrence of a gold argument is correct.
        """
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
        # Count every span as a negative, then replace the terms of the gold strings.
        loss = functional.softplus(logits).sum()
        if not strings:
            return loss
        occurrences = logits[batch.index([cell for cells in strings for cell in cells], 4)]
        string_indices = np.repeat(np.arange(len(strings)), list(map(len, strings)))
        is_occurrence = batch.tensor(string_indices == np.arange(len(strings))[:, None])
        string_logits = occurrences.where(is_occurrence, MASKED_LOGIT).logsumexp(1)
        return (
            loss
            - functional.softplus(occurrences).sum()
            + functional.softplus(-string_logits).sum()
        )

    def arguments(self, rows: PairRows, batch: Batch) -> list[Sides]:
        """Return each string's best occurrence, with probability P(pair) P(argument | pair)."""
        odds = self.span_logits(rows).clamp(max=30).exp()
        arguments = []
        likely = self.task.likely(odds, per_pair=8, floor=MIN_ODDS)
        for text, pair, cells in zip(rows.texts, rows.pairs, likely, strict=True):
            strings: dict[tuple[int, tuple[int, ...]], list[Span]] = {}
            for (channel, first, extent), span_odds in cells:
                span = Span(channel % self.task.roles, first, first + extent, span_odds)
                strings.setdefault((channel, batch.instances[text].string(span)), []).append(span)
            sides: Sides = ([], [])
            for (channel, _), spans in strings.items():
                total = sum(span.probability for span in spans)
                best = max(spans, key=lambda span: span.probability)
                probability = pair.probability * total / (1 + total)
                sides[channel // self.task.roles].append(best._replace(probability=probability))
            arguments.append(sides)
        return arguments


class PairFirst(TypePairAdapter):
    """The PairFirst model, which is not in the paper."""

    Config = PairFirstConfig
    network = PairFirstNetwork
