"""Pair-linking (after TPLinker, Wang et al., 2020): type links, then token-pair links."""

import math
from collections.abc import Sequence
from itertools import product
from typing import Any, ClassVar

import numpy as np
import torch
from pydantic import PositiveFloat
from torch import Tensor, nn

from ece_bench.nn import Batch, Instance, Span, Task, TokenPair
from ece_bench.nn.encoders.base import Encoded
from ece_bench.nn.heads import ConditionalLayerNorm, logit
from ece_bench.nn.losses import sparse_cross_entropy
from ece_bench.nn.precision import MASKED_LOGIT
from ece_bench.nn.span_events import split_pairs

from .components.distance import DistanceBias
from .components.joint_confidence import JointConfidenceConfig, apply_joint_confidence
from .components.type_pair_first import (
    Link,
    PairRows,
    Sides,
    TypePairAdapter,
    TypePairNetwork,
    side_role_spans,
    with_arguments,
)

# The last two channels; before them come the head-to-tail links of each side and role.
HEAD_TO_HEAD, TAIL_TO_TAIL = -2, -1
RANK = 32


class PairLinkingConfig(JointConfidenceConfig):
    """Pair-linking's settings."""

    # The weight of the loss on type links, relative to that on token links.
    type_link_weight: PositiveFloat = 15.0

    former_values: ClassVar[dict[str, Any]] = JointConfidenceConfig.former_values | {
        "type_link_weight": 1.0
    }


class TokenPairTable(nn.Module):
    """Scores all token pairs with a low-rank bilinear form, which needs no vector per pair."""

    def __init__(
        self, width: int, channels: int, longest: int, base_rate: float, span_events: bool
    ) -> None:
        super().__init__()
        self.channels = channels
        self.longest = longest
        self.vectors = nn.Linear(width, 2 * channels * RANK)
        self.by_length = nn.Parameter(torch.full((channels - 2, 1, longest), logit(base_rate)))
        self.across_bias = logit(base_rate / 8)
        # Spans of one type differ only in where they are, so their links depend on distance too.
        self.by_distance = DistanceBias(2) if span_events else None

    def forward(self, tokens: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Return the logits of links within arguments, and of links across the two events.

        Within: head to tail, [pairs, side-roles, head, length - 1].
        Across: head to head and tail to tail, [pairs, 2, cause token, effect token].
        """
        vectors = self.vectors(tokens).unflatten(-1, (2 * self.channels, RANK)).transpose(1, 2)
        left, right = vectors.chunk(2, 1)
        table = left @ right.transpose(2, 3)
        table = (
            table + torch.where(mask[:, :, None] & mask[:, None], 0, MASKED_LOGIT * RANK)[:, None]
        )
        within, across = table.split([self.channels - 2, 2], 1)
        # Only the band on and above the diagonal can be a span.
        length = mask.shape[1]
        tails = torch.arange(length, device=mask.device)[:, None]
        tails = tails + torch.arange(self.longest, device=mask.device)
        band = within.gather(-1, tails.clamp(max=length - 1).expand(*within.shape[:2], -1, -1))
        band = (band.float() / math.sqrt(RANK) + self.by_length).masked_fill(
            tails >= length, MASKED_LOGIT
        )
        across = across.float() / math.sqrt(RANK) + self.across_bias
        if self.by_distance is not None:
            across = across + self.by_distance(length)
        return band, across


def cross_link(cause: Span, effect: Span, links: np.ndarray) -> float:
    """Return the lower probability of two arguments' head-to-head and tail-to-tail links."""
    heads = links[HEAD_TO_HEAD, cause.first, effect.first]
    return float(min(heads, links[TAIL_TO_TAIL, cause.last, effect.last]))


def linked_spans(pair: TokenPair, spans: Sides, links: np.ndarray) -> list[TokenPair]:
    """Pair each cause span with each effect span, as confident as the weakest of its links."""

    def rescored(split: TokenPair) -> TokenPair:
        link = cross_link(split.cause.spans[0], split.effect.spans[0], links)
        return split._replace(probability=pair.probability * min(split.probability, link))

    return list(map(rescored, split_pairs([with_arguments(pair._replace(probability=1.0), spans)])))


def linked_arguments(spans: Sides, links: np.ndarray) -> Sides:
    """Rescore each argument by the geometric mean of its probability and its best cross link.

    `links` is [2, cause token, effect token]. If the other side has no argument with a probability
    of 0.5 or more, the pair is taken as one-sided and the scores are kept.
    """
    link_probabilities = {ends: cross_link(*ends, links) for ends in product(*spans)}

    def rescored(side: int) -> list[Span]:
        if all(other.probability < 0.5 for other in spans[1 - side]):
            return spans[side]
        best = {
            span: max(p for ends, p in link_probabilities.items() if ends[side] == span)
            for span in spans[side]
        }
        return [
            span._replace(probability=math.sqrt(span.probability * best[span])) for span in best
        ]

    return rescored(0), rescored(1)


class PairLinkingNetwork(TypePairNetwork):
    """Links types, then links the tokens of CLN(type pair, text) for each linked pair."""

    pairs_spans = True

    def __init__(self, config: PairLinkingConfig, task: Task) -> None:
        super().__init__(config, task, type_prior=config.type_prior)
        width, statistics = self.encoder.width, task.statistics
        self.fusion = ConditionalLayerNorm(width, 2 * width)
        base_rate = statistics.arguments_per_token / (2 * task.roles * statistics.longest_span)
        self.token_links = TokenPairTable(
            width, 2 * task.roles + 2, statistics.longest_span, base_rate, task.span_events
        )

    def link_loss(self, encoded: Encoded, links: Sequence[Link], batch: Batch) -> Tensor:
        return self.config.type_link_weight * super().link_loss(encoded, links, batch)

    def _token_link_logits(self, rows: PairRows) -> tuple[Tensor, Tensor]:
        return self.token_links(self.fusion(rows.tokens, rows.condition), rows.mask)

    def candidates(self, batch: Batch) -> list[list[TokenPair]]:
        return apply_joint_confidence(super().candidates(batch), self.config)

    def argument_loss(self, rows: PairRows, batch: Batch) -> Tensor:
        within, across = self._token_link_logits(rows)
        head_to_tail = [
            (row, channel, span.first, span.last - span.first)
            for row, pair in enumerate(rows.pairs)
            for channel, span in side_role_spans(pair, self.task.roles)
        ]
        side_to_side = [
            cell
            for row, (text, merged) in enumerate(zip(rows.texts, rows.pairs, strict=True))
            for pair in (batch.gold[text] if self.task.span_events else [merged])
            if pair.types == merged.types
            for cause, effect in product(pair.cause.spans, pair.effect.spans)
            for cell in (
                (row, HEAD_TO_HEAD, cause.first, effect.first),
                (row, TAIL_TO_TAIL, cause.last, effect.last),
            )
        ]
        loss = sparse_cross_entropy(within, head_to_tail, batch)
        return loss + sparse_cross_entropy(across, side_to_side, batch)

    def pairs(self, rows: PairRows, batch: Batch) -> list[list[TokenPair]]:
        within, across = self._token_link_logits(rows)
        likely = self.task.likely(within.sigmoid(), per_pair=4)
        pairs = []
        for pair, cells, links in zip(
            rows.pairs, likely, across.sigmoid().cpu().numpy(), strict=True
        ):
            spans: Sides = ([], [])
            for (channel, head, extent), probability in cells:
                side, role = divmod(channel, self.task.roles)
                spans[side].append(Span(role, head, head + extent, probability))
            if self.task.span_events:
                pairs.append(linked_spans(pair, spans, links))
            else:
                pairs.append([with_arguments(pair, linked_arguments(spans, links))])
        return pairs


class PairLinking(TypePairAdapter):
    """The paper's Pair-linking baseline (appendix B)."""

    Config = PairLinkingConfig
    network = PairLinkingNetwork
    version = "2"

    def through_span_scheme(self, instance: Instance) -> list[TokenPair]:
        def ends(pair: TokenPair) -> list[tuple[object, ...]]:
            cause, effect = *pair.cause.spans, *pair.effect.spans
            return [
                (pair.types, HEAD_TO_HEAD, cause.first, effect.first),
                (pair.types, TAIL_TO_TAIL, cause.last, effect.last),
            ]

        links = {link for pair in split_pairs(instance.pairs) for link in ends(pair)}
        every = split_pairs(self.through_scheme(instance))
        return [pair for pair in every if links.issuperset(ends(pair))]
