"""What Pair-linking and PairFirst share: link the types, then find each linked pair's arguments."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from ece_bench.nn import Batch, Network, Span, Task, TokenEvent, TokenPair
from ece_bench.nn.encoder import Encoded
from ece_bench.nn.instances import one_pair_per_types
from ece_bench.nn.losses import sparse_cross_entropy

Link = tuple[int, int, int]  # text, cause type, effect type
Sides = tuple[list[Span], list[Span]]


def side_role_spans(pair: TokenPair, roles: int) -> list[tuple[int, Span]]:
    """A pair's arguments, each with its channel: the cause's roles, then the effect's."""
    return [
        (side * roles + span.role, span)
        for side, event in enumerate(pair.events)
        for span in event.spans
    ]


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
    """In the hooks, each row is one type pair in one text: `tokens` is [pairs, tokens, width],
    and `condition`, its two type vectors, [pairs, 2 x width]."""

    def __init__(self, config: Any, task: Task, prior: Tensor) -> None:
        super().__init__(config, task)
        self.encoder = task.encoder(types=True)
        self.type_links = TypePairGrid(self.encoder.width, prior)

    def link_logits(self, encoded: Encoded, batch: Batch) -> Tensor:
        return self.type_links(encoded.types, encoded.types)

    def link_loss(self, encoded: Encoded, links: Sequence[Link], batch: Batch) -> Tensor:
        return sparse_cross_entropy(self.link_logits(encoded, batch), links, batch)

    def argument_loss(
        self,
        tokens: Tensor,
        condition: Tensor,
        mask: Tensor,
        gold: Sequence[tuple[int, TokenPair]],
        batch: Batch,
    ) -> Tensor:
        """`gold` holds each row's text and pair."""
        raise NotImplementedError

    def arguments(
        self,
        tokens: Tensor,
        condition: Tensor,
        mask: Tensor,
        found: Sequence[tuple[int, TokenPair]],
        batch: Batch,
    ) -> list[Sides]:
        """`found` holds each row's text and pair, as yet without arguments."""
        raise NotImplementedError

    def _rows(
        self, encoded: Encoded, pairs: Sequence[tuple[int, TokenPair]], batch: Batch
    ) -> tuple[Tensor, Tensor, Tensor]:
        texts, causes, effects = batch.index([(text, *pair.types) for text, pair in pairs], 3)
        condition = torch.cat([encoded.types[texts, causes], encoded.types[texts, effects]], -1)
        return encoded.tokens.index_select(0, texts), condition, batch.mask[texts]

    def loss(self, batch: Batch) -> Tensor:
        encoded = self.encoder.read(batch)
        gold = [
            (t, pair) for t, pairs in enumerate(batch.gold) for pair in one_pair_per_types(pairs)
        ]
        loss = self.link_loss(encoded, [(text, *pair.types) for text, pair in gold], batch)
        if not gold:
            return loss
        return loss + self.argument_loss(*self._rows(encoded, gold, batch), gold, batch)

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
            arguments = self.arguments(*self._rows(encoded, found, batch), found, batch)
            for (text, pair), sides in zip(found, arguments, strict=True):
                cause, effect = map(TokenEvent, pair.types, map(tuple, sides))
                pairs[text].append(TokenPair(cause, effect, pair.probability))
        return pairs
