"""DMBERT (Wang et al., 2019): candidate spans classified from dynamic multi-pooling.

All candidates share one encoding of the text, and a light scorer proposes them.
"""

from collections.abc import Sequence

import numpy as np
import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from ece_bench.nn import Span, Task, TokenEvent
from ece_bench.nn.heads import SpanScorer, sparse_linear
from ece_bench.nn.instances import one_event_per_type
from ece_bench.nn.layers import Dropout
from ece_bench.nn.losses import sparse_cross_entropy
from ece_bench.nn.precision import MASKED_LOGIT

from .components.pipeline import EventExtractor, Pipeline, PipelineAdapter, Reading
from .components.type_prior import TypePriorConfig


class DmbertConfig(TypePriorConfig):
    candidates: PositiveInt = 12


def multi_pool(
    tokens: Tensor, mask: Tensor, firsts: Tensor, lasts: Tensor
) -> tuple[Tensor, Tensor]:
    """For candidates [texts, candidates], the max-pool of the text up to each one's last token,
    and that of the text from its first token on."""
    # Pooling runs along the last, contiguous dimension: [texts, width, tokens].
    columns = tokens.masked_fill(~mask[..., None], MASKED_LOGIT).transpose(1, 2).contiguous()
    up_to, from_end = columns.cummax(-1).values, columns.flip(-1).cummax(-1).values
    left = up_to.take_along_dim(lasts[:, None], -1)
    right = from_end.take_along_dim(mask.shape[1] - 1 - firsts[:, None], -1)
    return left.transpose(1, 2), right.transpose(1, 2)


class MultiPoolingExtractor(EventExtractor):
    def __init__(self, config: DmbertConfig, task: Task, width: int) -> None:
        super().__init__(config, task, width)
        statistics, labels = task.statistics, task.types * task.roles
        self.proposer = SpanScorer(
            width, 1, statistics.longest_span, statistics.arguments_per_token
        )
        self.classifier = nn.Sequential(
            nn.Linear(4 * width, width),
            nn.GELU(),
            Dropout(0.1),
            sparse_linear(width, labels, 0.2 / labels),
        )

    def _best(self, proposals: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """First tokens, last tokens and reality of the best-scored spans: [texts, candidates]."""
        scores = proposals.flatten(1)
        best = scores.topk(min(self.config.candidates, scores.shape[1]))
        real = best.values > MASKED_LOGIT / 2
        cells = best.indices * real
        firsts = cells // self.proposer.longest
        return firsts, firsts + cells % self.proposer.longest, real

    def _classify(self, reading: Reading, firsts: Tensor, lasts: Tensor) -> Tensor:
        """Logits [texts, candidates, types, roles]."""
        pools = multi_pool(reading.tokens, reading.batch.mask, firsts, lasts)
        edges = (reading.tokens.take_along_dim(edge[..., None], 1) for edge in (firsts, lasts))
        logits = self.classifier(torch.cat([*pools, *edges], -1))
        return logits.float().unflatten(-1, (self.task.types, self.task.roles))

    def loss(
        self, reading: Reading, gold: Sequence[Sequence[TokenEvent]], wrong_types: Tensor
    ) -> tuple[Tensor, Tensor]:
        batch = reading.batch
        spans = [sorted({(s.first, s.last) for e in events for s in e.spans}) for events in gold]
        cells = [(t, 0, first, last - first) for t, row in enumerate(spans) for first, last in row]
        proposals = self.proposer(reading.tokens, batch.mask)
        loss = sparse_cross_entropy(proposals, cells, batch)

        # The candidates in training are the gold spans, then the best of the others.
        others = proposals.detach().clone()
        others[batch.index(cells, 4)] = MASKED_LOGIT
        gold_candidates = np.zeros((3, len(batch), max(map(len, spans))), np.int64)
        for text, row in enumerate(spans):
            for place, span in enumerate(row):
                gold_candidates[:, text, place] = *span, True
        firsts, lasts, real = (
            torch.cat(parts, 1)
            for parts in zip(batch.tensor(gold_candidates), self._best(others), strict=True)
        )
        logits = self._classify(reading, firsts, lasts)
        labels = [
            (text, spans[text].index((span.first, span.last)), event.type, span.role)
            for text, events in enumerate(gold)
            for event in events
            for span in event.spans
        ]
        loss = loss + sparse_cross_entropy(logits, labels, batch, real[..., None, None])

        claimed = logits.detach().amax(-1).take_along_dim(wrong_types[:, None], -1).sigmoid()
        tokens = torch.arange(batch.length, device=firsts.device)
        inside = (firsts[..., None] <= tokens) & (tokens <= lasts[..., None])
        covered = (claimed * real[..., None]).transpose(1, 2) @ inside.float()
        return loss, covered.clamp(max=1)

    def events(
        self, reading: Reading, likely_types: Sequence[Sequence[int]]
    ) -> list[list[TokenEvent]]:
        firsts, lasts, real = self._best(self.proposer(reading.tokens, reading.batch.mask))
        probabilities = self._classify(reading, firsts, lasts).sigmoid() * real[..., None, None]
        found = self.task.likely(probabilities, per_pair=8)
        return [
            one_event_per_type(
                TokenEvent(event_type, (Span(role, first[place], last[place], probability),))
                for (place, event_type, role), probability in cells
            )
            for cells, first, last in zip(found, firsts.tolist(), lasts.tolist(), strict=True)
        ]


class DmbertPipeline(Pipeline):
    extractor_class = MultiPoolingExtractor


class Dmbert(PipelineAdapter):
    Config = DmbertConfig
    network = DmbertPipeline
