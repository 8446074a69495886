"""The base of Pair-linking and PairFirst: predict type pairs, then each pair's arguments."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from ece_bench.nn import Batch, Instance, Network, SchemeAdapter, Span, Task, TokenEvent, TokenPair
from ece_bench.nn.encoders.base import Encoded
from ece_bench.nn.heads import logit
from ece_bench.nn.instances import one_pair_per_types
from ece_bench.nn.losses import sparse_cross_entropy

from .type_prior import log_odds

Link = tuple[int, int, int]  # text, cause type, effect type
Sides = tuple[list[Span], list[Span]]  # the cause's arguments, the effect's arguments


def side_role_spans(pair: TokenPair, roles: int) -> list[tuple[int, Span]]:
    """Return a pair's arguments, each with its output channel: side * roles + role."""
    return [
        (side * roles + span.role, span)
        for side, event in enumerate(pair.events)
        for span in event.spans
    ]


def with_arguments(pair: TokenPair, sides: Sides) -> TokenPair:
    """Return `pair` with these arguments for its cause and its effect."""
    cause, effect = map(TokenEvent, pair.types, map(tuple, sides))
    return pair._replace(cause=cause, effect=effect)


class PairRows(NamedTuple):
    """One row for each type pair of each text. At inference the pairs have no arguments yet."""

    texts: Sequence[int]
    pairs: Sequence[TokenPair]
    tokens: Tensor  # [rows, tokens, width]
    mask: Tensor  # [rows, tokens]
    condition: Tensor  # the two type vectors, [rows, 2 x width]


def pair_rows(encoded: Encoded, pairs: Sequence[tuple[int, TokenPair]], batch: Batch) -> PairRows:
    """Gather the token and type vectors for each (text index, pair)."""
    texts, causes, effects = batch.index([(text, *pair.types) for text, pair in pairs], 3)
    condition = torch.cat([encoded.types[texts, causes], encoded.types[texts, effects]], -1)
    return PairRows(
        [text for text, _ in pairs],
        [pair for _, pair in pairs],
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
        """Map two [texts, types, width] tensors to logits [texts, cause types, effect types]."""
        causes, effects = self.cause(causes), self.effect(effects)
        bilinear_scores = (
            self.bilinear(causes) @ effects.transpose(1, 2) / math.sqrt(causes.shape[-1])
        )
        return bilinear_scores.float() + self.cause_alone(causes) + self.prior


class TypePairNetwork(Network):
    """Links cause types to effect types. Subclasses extract each linked pair's arguments."""

    def __init__(self, config: Any, task: Task, *, type_prior: bool) -> None:
        super().__init__(config, task)
        if type_prior:
            prior = log_odds(torch.tensor(task.statistics.type_pairs), task.statistics.instances)
        else:
            prior = torch.tensor([logit(1 / task.types**2)])  # one bias for all type pairs
        self.encoder = task.encoder(types=True)
        self.type_links = TypePairGrid(self.encoder.width, prior)

    def link_logits(self, encoded: Encoded, batch: Batch) -> Tensor:
        """Return logits [texts, cause types, effect types]."""
        return self.type_links(encoded.types, encoded.types)

    def link_loss(self, encoded: Encoded, links: Sequence[Link], batch: Batch) -> Tensor:
        """Return the summed loss of the type links, given the gold `links`."""
        return sparse_cross_entropy(self.link_logits(encoded, batch), links, batch)

    def argument_loss(self, rows: PairRows, batch: Batch) -> Tensor:
        """Return the summed loss of the arguments of the gold pairs in `rows`."""
        raise NotImplementedError

    def pairs(self, rows: PairRows, batch: Batch) -> list[list[TokenPair]]:
        """Return each row's pairs with their scored arguments, before thresholding."""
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
        linked = [
            (text, TokenPair(TokenEvent(cause), TokenEvent(effect), probability))
            for text, cells in enumerate(links)
            for (cause, effect), probability in cells
        ]
        pairs: list[list[TokenPair]] = [[] for _ in links]
        if linked:
            found = self.pairs(pair_rows(encoded, linked, batch), batch)
            for (text, _), row in zip(linked, found, strict=True):
                pairs[text] += row
        return pairs


class TypePairAdapter(SchemeAdapter):
    """The adapter of a `TypePairNetwork`, which can hold any spans but one pair per type pair."""

    def through_scheme(self, instance: Instance) -> list[TokenPair]:
        return one_pair_per_types(instance.pairs)
