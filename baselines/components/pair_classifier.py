"""The MLP causality classifier that the four pipelines share (after Zuo et al., 2021)."""

import torch
from torch import Tensor, nn

from ece_bench.nn import Task
from ece_bench.nn.heads import sparse_linear
from ece_bench.nn.layers import Dropout

from .type_prior import log_odds

HIDDEN = 256


class PairClassifier(nn.Module):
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
        self.prior = None
        if type_prior:
            # Both events are given, so a pair is counted against the events of its rarer type.
            pairs = torch.tensor(task.statistics.type_pairs)
            events = pairs.sum(0) + pairs.sum(1)
            self.prior = nn.Parameter(log_odds(pairs, events[:, None].minimum(events)))

    def forward(self, tokens: Tensor, readings: Tensor, types: Tensor, covered: Tensor) -> Tensor:
        """Logits [texts, cause, effect] for every ordered pair of events, each with itself too.

        An event is its type (`types`, [texts, events]), the text as that type reads it, and the
        mean of its argument tokens (`covered`, [texts, events, tokens]).
        """
        reading = readings.take_along_dim(types[..., None], 1)
        arguments = (covered / covered.sum(-1, keepdim=True).clamp(min=1)) @ tokens
        events = self.event(torch.cat([reading, arguments], -1)) + self.type_embeddings(types)
        causes, effects = torch.broadcast_tensors(events[:, :, None], events[:, None])
        logits = self.mlp(torch.cat([causes, effects, causes * effects], -1))[..., 0].float()
        if self.prior is None:
            return logits
        return logits + self.prior[types[:, :, None], types[:, None]]
