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

from .components.pipeline import EncodedBatch, EventExtractor, Pipeline, PipelineAdapter
from .components.type_prior import TypePriorConfig


class DmbertConfig(TypePriorConfig):
    """DMBERT's settings. `candidates` is the number of spans proposed per text."""

    candidates: PositiveInt = 12


def multi_pool(
    tokens: Tensor, mask: Tensor, firsts: Tensor, lasts: Tensor
) -> tuple[Tensor, Tensor]:
    """Max-pool the text up to each candidate's last token, and from its first token on.

    `firsts` and `lasts` are [texts, candidates]. Both results are [texts, candidates, width].
    """
    # Pooling runs along the last, contiguous dimension: [texts, width, tokens].
    columns = tokens.masked_fill(~mask[..., None], MASKED_LOGIT).transpose(1, 2).contiguous()
    up_to, from_end = columns.cummax(-1).values, columns.flip(-1).cummax(-1).values
    left = up_to.take_along_dim(lasts[:, None], -1)
    right = from_end.take_along_dim(mask.shape[1] - 1 - firsts[:, None], -1)
    return left.transpose(1, 2), right.transpose(1, 2)


class MultiPoolingExtractor(EventExtractor):
    """Classifies each proposed span from [left pool; right pool; first token; last token]."""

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

    def _top_spans(self, proposals: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return the top-k spans' first tokens, last tokens and validity mask, each [texts, k]."""
        scores = proposals.flatten(1)
        best = scores.topk(min(self.config.candidates, scores.shape[1]))
        valid = best.values > MASKED_LOGIT / 2
        cells = best.indices * valid
        firsts = cells // self.proposer.longest
        return firsts, firsts + cells % self.proposer.longest, valid

    def _classify(self, encoded: EncodedBatch, firsts: Tensor, lasts: Tensor) -> Tensor:
        """Return logits [texts, candidates, types, roles]."""
        pools = multi_pool(encoded.tokens, encoded.batch.mask, firsts, lasts)
        edges = (encoded.tokens.take_along_dim(edge[..., None], 1) for edge in (firsts, lasts))
        logits = self.classifier(torch.cat([*pools, *edges], -1))
        return logits.float().unflatten(-1, (self.task.types, self.task.roles))

    def loss(
        self, encoded: EncodedBatch, gold: Sequence[Sequence[TokenEvent]], negative_types: Tensor
    ) -> tuple[Tensor, Tensor]:
        batch = encoded.batch
        spans = [sorted({(s.first, s.last) for e in events for s in e.spans}) for events in gold]
        cells = [(t, 0, first, last - first) for t, row in enumerate(spans) for first, last in row]
        proposals = self.proposer(encoded.tokens, batch.mask)
        loss = sparse_cross_entropy(proposals, cells, batch)

        # The candidates in training are the gold spans, then the top-k others as negatives.
        non_gold = proposals.detach().clone()
        non_gold[batch.index(cells, 4)] = MASKED_LOGIT
        gold_candidates = np.zeros((3, len(batch), max(map(len, spans))), np.int64)
        for text, row in enumerate(spans):
            for index, span in enumerate(row):
                gold_candidates[:, text, index] = *span, True
        firsts, lasts, valid = (
            torch.cat(parts, 1)
            for parts in zip(batch.tensor(gold_candidates), self._top_spans(non_gold), strict=True)
        )
        logits = self._classify(encoded, firsts, lasts)
        labels = [
            (text, spans[text].index((span.first, span.last)), event.type, span.role)
            for text, events in enumerate(gold)
            for event in events
            for span in event.spans
        ]
        loss = loss + sparse_cross_entropy(logits, labels, batch, valid[..., None, None])

        p_argument = logits.detach().amax(-1).take_along_dim(negative_types[:, None], -1).sigmoid()
        tokens = torch.arange(batch.length, device=firsts.device)
        inside = (firsts[..., None] <= tokens) & (tokens <= lasts[..., None])
        argument_weights = (p_argument * valid[..., None]).transpose(1, 2) @ inside.float()
        return loss, argument_weights.clamp(max=1)

    def events(
        self, encoded: EncodedBatch, likely_types: Sequence[Sequence[int]]
    ) -> list[list[TokenEvent]]:
        firsts, lasts, valid = self._top_spans(self.proposer(encoded.tokens, encoded.batch.mask))
        probabilities = self._classify(encoded, firsts, lasts).sigmoid() * valid[..., None, None]
        likely = self.task.likely(probabilities, per_pair=8)
        return [
            one_event_per_type(
                TokenEvent(event_type, (Span(role, first[index], last[index], probability),))
                for (index, event_type, role), probability in cells
            )
            for cells, first, last in zip(likely, firsts.tolist(), lasts.tolist(), strict=True)
        ]


class DmbertPipeline(Pipeline):
    """The pipeline with a dynamic multi-pooling extractor."""

    extractor_class = MultiPoolingExtractor


class Dmbert(PipelineAdapter):
    """The paper's DMBERT+Causality baseline."""

    Config = DmbertConfig
    network = DmbertPipeline
