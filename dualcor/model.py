"""The DualCor network (Cui et al., 2022, section 5)."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from dualcor.config import DualCorConfig
from dualcor.decoding import decode
from dualcor.grid import GridTable
from dualcor.tagging import INTER, INTRA, Tag, tag_pairs
from ece_bench.nn import Batch, Instance, Network, Task, Thresholds, TokenPair
from ece_bench.nn.losses import sparse_cross_entropy
from ece_bench.schema import CAUSE, EFFECT


class ScoredTags(NamedTuple):
    """One text's tags and their probabilities, before thresholding."""

    tags: dict[Tag, float]
    instance: Instance


def correlations_of(config: DualCorConfig) -> list[int]:
    """Return the correlations that `config` enables: INTRA, INTER or both."""
    return [INTRA] * config.intra + [INTER] * config.inter


class DualCorNetwork(Network):
    """A type-aware encoder (equation 1) under a cause table and an effect table."""

    thresholds = ("cause", "effect")

    def __init__(self, config: DualCorConfig, task: Task) -> None:
        super().__init__(config, task)
        self.correlations = correlations_of(config)
        self.encoder = task.encoder(types=config.type_aware, shared_prefix=config.shared_prefix)
        width = self.encoder.width
        self.type_embeddings = None if config.type_aware else nn.Embedding(task.types, width)
        base_rate = task.statistics.arguments_per_token / (2 * task.types * task.roles)
        if config.squared_probability:
            base_rate **= 0.5
        tags = len(self.correlations) * task.roles * 2
        self.cause_table = GridTable(config, width, tags, base_rate)
        self.effect_table = GridTable(config, width, tags, base_rate)

    def forward(self, batch: Batch) -> list[Tensor]:
        """Return each table's logits: [texts, tokens, types, correlations, roles, boundaries]."""
        tokens, types = self.encoder.read(batch)
        if self.type_embeddings is not None:
            types = self.type_embeddings.weight.expand(len(batch), -1, -1)
        fields = (len(self.correlations), self.task.roles, 2)
        return [
            self.table_logits(table, tokens, types).unflatten(-1, fields)
            for table in (self.cause_table, self.effect_table)
        ]

    def table_logits(self, table: GridTable, tokens: Tensor, types: Tensor) -> Tensor:
        """Equations 2 to 4, before the sigmoid. `reference.py` overrides this."""
        return table(tokens, types)

    def loss(self, batch: Batch) -> Tensor:
        """Equations 5 and 6, plus the term for negative tags, which the paper leaves out."""
        positives: tuple[list[tuple[int, ...]], ...] = ([], [])
        for text, pairs in enumerate(batch.gold):
            for tag in tag_pairs(pairs, self.correlations):
                correlation = self.correlations.index(tag.correlation)
                cell = (text, tag.token, tag.type, correlation, tag.role, tag.boundary)
                positives[tag.table].append(cell)
        mask = batch.mask[:, :, None, None, None, None]
        losses = [
            sparse_cross_entropy(
                logits, cells, batch, mask, squared=self.config.squared_probability
            )
            for logits, cells in zip(self(batch), positives, strict=True)
        ]
        return losses[CAUSE] + losses[EFFECT]

    def candidates(self, batch: Batch) -> list[ScoredTags]:
        probabilities = torch.stack(self(batch), 1).float().sigmoid_()
        probabilities *= batch.mask[:, None, :, None, None, None, None]
        tags = (
            {
                Tag(table, token, event_type, self.correlations[correlation], role, boundary): p
                for (table, token, event_type, correlation, role, boundary), p in cells
            }
            for cells in self.task.likely(probabilities, per_pair=32)
        )
        return list(map(ScoredTags, tags, batch.instances))

    def decode(self, candidates: ScoredTags, thresholds: Thresholds) -> list[TokenPair]:
        tau = thresholds["cause"], thresholds["effect"]
        tags = {tag: p for tag, p in candidates.tags.items() if p > tau[tag.table]}
        return decode(tags, candidates.instance, self.correlations)

    def average(self, members: Sequence[ScoredTags], instance: Instance) -> ScoredTags:
        mean: dict[Tag, float] = defaultdict(float)
        for member in members:
            for tag, probability in member.tags.items():
                mean[tag] += probability / len(members)
        return ScoredTags(mean, instance)
