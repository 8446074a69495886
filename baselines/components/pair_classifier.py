"""The MLP causality classifier that the four pipelines share (after Zuo et al., 2021)."""

import torch
from torch import Tensor, nn

from ece_bench.nn import Task
from ece_bench.nn.heads import sparse_linear
from ece_bench.nn.layers import Dropout

from .distance import BUCKETS, distance_buckets
from .type_prior import log_odds

HIDDEN = 256


class PairClassifier(nn.Module):
    """Scores an ordered pair of events as MLP([c; e; c * e]), plus a prior on their types."""

    def __init__(self, width: int, task: Task, *, type_prior: bool) -> None:
        super().__init__()
        self.type_embeddings = nn.Embedding(task.types, HIDDEN)
        self.event = nn.Linear(2 * width, HIDDEN)
        self.mlp = nn.Sequential(
            nn.Linear(3 * HIDDEN, HIDDEN),
            nn.GELU(),
            Dropout(0.1),
            sparse_linear(HIDDEN, 1, 0.5 if type_prior else 0.1),
        )
        # Spans of one type differ only in where they are, so their distance is an input too.
        self.distances = nn.Embedding(BUCKETS, HIDDEN) if task.span_events else None
        self.prior = None
        if type_prior:
            # Both events are given, so divide a pair's count by the count of its rarer type.
            pairs = torch.tensor(task.statistics.type_pairs)
            events = pairs.sum(0) + pairs.sum(1)
            self.prior = nn.Parameter(log_odds(pairs, events[:, None].minimum(events)))

    def forward(
        self, tokens: Tensor, pooled: Tensor, types: Tensor, argument_weights: Tensor
    ) -> Tensor:
        """Return logits [texts, cause, effect] for all ordered pairs, self-pairs included.

        Args:
            tokens: Token vectors, [texts, tokens, width].
            pooled: One attention-pooled vector per type, [texts, types, width].
            types: Each event's type, [texts, events].
            argument_weights: Each token's probability of being in each event's arguments,
                [texts, events, tokens].
        """
        type_vectors = pooled.take_along_dim(types[..., None], 1)
        totals = argument_weights.sum(-1, keepdim=True).clamp(min=1)
        arguments = (argument_weights / totals) @ tokens
        events = self.event(torch.cat([type_vectors, arguments], -1)) + self.type_embeddings(types)
        causes, effects = torch.broadcast_tensors(events[:, :, None], events[:, None])
        product = causes * effects
        if self.distances is not None:
            product = product + self.distances(distance_buckets(argument_weights.argmax(-1)))
        logits = self.mlp(torch.cat([causes, effects, product], -1))[..., 0].float()
        if self.prior is None:
            return logits
        return logits + self.prior[types[:, :, None], types[:, None]]
