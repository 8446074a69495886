"""The span pointer that PairFirst and TriggerLink share: a pair's arguments, given that pair."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ece_bench.nn import Batch, Span, Task, TokenPair
from ece_bench.nn.heads import ConditionalLayerNorm, SpanScorer
from ece_bench.nn.layers import BiLSTM, Dropout
from ece_bench.nn.precision import MASKED_LOGIT

from .type_pair_first import PairRows, Sides, side_role_spans, with_arguments

# Occurrences with lower odds are ignored: they add little even when summed.
MIN_ODDS = 0.01


class SpanPointer(nn.Module):
    """Scores the spans of each side and role, from tokens conditioned on a pair."""

    def __init__(self, task: Task, width: int, condition_width: int, lstm_width: int) -> None:
        super().__init__()
        self.task, statistics, lstm_width = task, task.statistics, 2 * (lstm_width // 2)
        self.modulation = ConditionalLayerNorm(width, condition_width)
        self.lstm = BiLSTM(width, lstm_width)
        self.dropout = Dropout(0.1)
        self.pointer = SpanScorer(
            width + lstm_width,
            2 * task.roles,
            statistics.longest_span,
            statistics.arguments_per_token / (2 * task.roles),
        )

    def forward(self, rows: PairRows) -> Tensor:
        """Return logits [pairs, side-roles, first token, length - 1]."""
        tokens, mask = self.modulation(rows.tokens, rows.condition), rows.mask
        return self.pointer(torch.cat([tokens, self.dropout(self.lstm(tokens, mask))], -1), mask)

    def loss(self, rows: PairRows, batch: Batch) -> Tensor:
        """Binary cross-entropy over argument strings, whose odds are summed over occurrences.

        The metrics compare strings, so any occurrence of a gold argument is correct.
        """
        logits = self(rows)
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

    def pairs(self, rows: PairRows, batch: Batch) -> list[TokenPair]:
        """Add to each row's pair the best occurrence of each string, at P(argument | pair)."""
        odds = self(rows).clamp(max=30).exp()
        pairs = []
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
                sides[channel // self.task.roles].append(
                    best._replace(probability=total / (1 + total))
                )
            pairs.append(with_arguments(pair, sides))
        return pairs
