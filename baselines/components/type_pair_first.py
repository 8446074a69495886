"""What Pair-linking and PairFirst share: link the types, then find each linked pair's arguments."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from ece_bench.nn import Batch, Network, Span, Task, TokenEvent, TokenPair
from ece_bench.nn.encoders.base import Encoded
from ece_bench.nn.heads import logit
from ece_bench.nn.instances import one_pair_per_types
from ece_bench.nn.losses import sparse_cross_entropy

from .type_prior import log_odds

Link = tuple[int, int, int]  # text, cause type, effect type
Sides = tuple[list[Span], list[Span]]


def side_role_spans(pair: TokenPair, roles: int) -> list[tuple[int, Span]]:
    """A pair's arguments, each with its channel: the cause's roles, then the effect's."""
    return [
        (side * roles + span.role, span)
        for side, event in enumerate(pair.events)
        for span in event.spans
    ]


class PairRows(NamedTuple):
    """One row for each type pair of each text. At inference the pairs have no arguments yet."""

    texts: Sequence[int]
    pairs: Sequence[TokenPair]
    tokens: Tensor  # [rows, tokens, width]
    mask: Tensor  # [rows, tokens]
    condition: Tensor  # the two type vectors, [rows, 2 x width]


def pair_rows(encoded: Encoded, found: Sequence[tuple[int, TokenPair]], batch: Batch) -> PairRows:
    texts, causes, effects = batch.index([(text, *pair.types) for text, pair in found], 3)
    condition = torch.cat([encoded.types[texts, causes], encoded.types[texts, effects]], -1)
    return PairRows(
        [text for text, _ in found],
        [pair for _, pair in found],
        encoded.tokens.index_select(0, texts),
        batch.mask[texts],
        condition,
    )


class TypePairGrid(nn.Module):
    """A biaffine score for every (cause type, effect type), the diagonal included."""

    def __init__(self, width: int, prior: Tensor, rank: int = 128) -> None:
        super().__init__()
        self.cause = nn.Sequential(nn.Linear(width, rank), nn.GELU())
        self.effect = nn.Sequential(nn.Linear(width, rank), nn.GELU())
        self.bilinear = nn.Linear(rank, rank)
        self.cause_alone = nn.Linear(rank, 1, bias=False)
        self.prior = nn.Parameter(prior)

    def forward(self, causes: Tensor, effects: Tensor) -> Tensor:
        """Twice [texts, types, width] -> logits [texts, cause types, effect types]."""
        causes, effects = self.cause(causes), self.effect(effects)
        both = self.bilinear(causes) @ effects.transpose(1, 2) / math.sqrt(causes.shape[-1])
        return both.float() + self.cause_alone(causes) + self.prior


class TypePairNetwork(Network):
    def __init__(self, config: Any, task: Task, *, type_prior: bool) -> None:
        super().__init__(config, task)
        if type_prior:
            prior = log_odds(torch.tensor(task.statistics.type_pairs), task.statistics.instances)
        else:
            prior = torch.tensor([logit(1 / task.types**2)])  # one bias for all type pairs
        self.encoder = task.encoder(types=True)
        self.type_links = TypePairGrid(self.encoder.width, prior)

    def link_logits(self, encoded: Encoded, batch: Batch) -> Tensor:
        return self.type_links(encoded.types, encoded.types)

    def link_loss(self, encoded: Encoded, links: Sequence[Link], batch: Batch) -> Tensor:
        return sparse_cross_entropy(self.link_logits(encoded, batch), links, batch)

    def argument_loss(self, rows: PairRows, batch: Batch) -> Tensor:
        raise NotImplementedError

    def arguments(self, rows: PairRows, batch: Batch) -> list[Sides]:
        raise NotImplementedError

    def loss(self, batch: Batch) -> Tensor:
        encoded = self.encoder.read(batch)
        gold = [
            (t, pair) for t, pairs in enumerate(batch.gold) for pair in one_pair_per_types(pairs)
        ]
        loss = self.link_loss(encoded, [(text, *pair.types) for text, pair in gold], batch)
        if not gold:
            return loss
        return loss + self.argument_loss(pair_rows(encoded, gold, batch), batch)

    def candidates(self, batch: Batch) -> list[list[TokenPair]]:
        encoded = self.encoder.read(batch)
        links = self.task.likely(self.link_logits(encoded, batch).sigmoid())
        found = [
            (text, TokenPair(TokenEvent(cause), TokenEvent(effect), probability))
            for text, cells in enumerate(links)
            for (cause, effect), probability in cells
        ]
        pairs: list[list[TokenPair]] = [[] for _ in links]
        if found:
            arguments = self.arguments(pair_rows(encoded, found, batch), batch)
            for (text, pair), sides in zip(found, arguments, strict=True):
                cause, effect = map(TokenEvent, pair.types, map(tuple, sides))
                pairs[text].append(TokenPair(cause, effect, pair.probability))
        return pairs
