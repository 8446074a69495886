"""TriggerLink: a word signals each event's type, and one of those words causes the other.

No corpus here labels these trigger words, so a type pair's odds are summed over all of them:

    logit[c, e] = log sum_ij exp(cause[i, c] + link[i, j] + effect[j, e]) + prior[c, e]

`link` knows no types, so all type pairs share what a causal link looks like.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from pydantic import PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from ece_bench.config.profile import Fraction
from ece_bench.nn import Batch, Instance, Network, SchemeAdapter, Task, TokenEvent, TokenPair
from ece_bench.nn.encoders.base import Embedded, Encoded
from ece_bench.nn.layers import Dropout
from ece_bench.nn.precision import MASKED_LOGIT
from ece_bench.nn.span_events import split_pairs

from .components.distance import DistanceBias
from .components.joint_confidence import joint_confidence
from .components.link_regions import distinct_links, gold_regions, peak_regions
from .components.span_pointer import SpanPointer
from .components.type_pair_first import Link, PairRows, pair_rows
from .components.type_pair_loss import PairFirstConfig, type_pair_loss
from .components.type_prior import log_odds

LINK_RANK = 64
# Link scores stay within this bound, so that their exponentials are safe in float32.
LINK_BOUND = 12.0
# Added to every logit. The sum has tokens² terms, and GRID_OFFSET is -log(90²), for 90 tokens.
# SPAN_OFFSET is for events that are single spans, where only a few terms count for a pair.
GRID_OFFSET, SPAN_OFFSET = -9.0, -3.0


class TriggerLinkConfig(PairFirstConfig):
    """TriggerLink's settings."""

    # In training, the shares of a small encoder's input tokens and input values that are zeroed.
    token_dropout: Fraction = 0.1
    input_dropout: Fraction = 0.1
    # A further pair of the same types needs triggers over this many tokens from the first's.
    separation: PositiveInt = 4


class Triggers(NamedTuple):
    """The terms of the sum, in float32. Padding is masked in `cause` and `effect`."""

    cause: Tensor  # [texts, tokens, types]
    link: Tensor  # [texts, cause token, effect token]
    effect: Tensor  # [texts, tokens, types]
    prior: Tensor  # [types, types]

    def type_pair_logits(self) -> Tensor:
        """Sum over all triggers, as two matrix products: [texts, cause types, effect types]."""
        top_cause, top_effect = (
            s.detach().amax(1, keepdim=True) for s in (self.cause, self.effect)
        )
        # Clamping avoids denormal floats, which are slow.
        cause = (self.cause - top_cause).clamp(min=-40).exp()
        effect = (self.effect - top_effect).clamp(min=-40).exp()
        with torch.autocast(cause.device.type, enabled=False):
            odds = cause.transpose(1, 2) @ self.link.exp() @ effect
        return odds.log() + top_cause.transpose(1, 2) + top_effect + self.prior

    def grids(self, links: Sequence[Link], batch: Batch) -> Tensor:
        """Return the logits of each link's terms: [links, cause token, effect token]."""
        texts, causes, effects = batch.index(links, 3)
        cause = self.cause[texts, :, causes] + self.prior[causes, effects, None]
        return cause[:, :, None] + self.link[texts] + self.effect[texts, :, effects][:, None]


class TriggerLinkNetwork(Network):
    """Links latent triggers, then points at each link's arguments with its triggers marked."""

    pairs_spans = True

    def __init__(self, config: TriggerLinkConfig, task: Task) -> None:
        super().__init__(config, task)
        self.encoder = task.encoder(types=True)
        width, statistics = self.encoder.width, task.statistics
        self.dropout = Dropout(config.input_dropout)
        self.trigger = nn.Linear(width, task.types)
        self.side_corrections = nn.Linear(width, 2 * task.types, bias=False)
        nn.init.zeros_(self.side_corrections.weight)
        self.query_key = nn.Linear(width, 2 * LINK_RANK)
        self.distance_bias = DistanceBias(1)
        self.prior = nn.Parameter(
            log_odds(torch.tensor(statistics.type_pairs), statistics.instances)
        )
        self.marks = nn.Parameter(torch.randn(2, width) * 0.3)
        self.arguments = SpanPointer(task, width, 4 * width, config.pointer_width)

    def encode(self, batch: Batch) -> tuple[Encoded, Triggers]:
        """Encode `batch`, and score its tokens as triggers."""
        inputs, mask = self.encoder.embed(batch)
        if self.training and inputs.is_floating_point():  # A fine-tuned encoder takes token ids.
            kept = torch.rand(mask.shape, device=mask.device) >= self.config.token_dropout
            inputs = self.dropout(inputs) * kept[..., None]
        encoded = self.encoder(Embedded(inputs, mask))
        tokens = encoded.tokens
        shared = self.trigger(tokens).float().masked_fill(~mask[..., None], MASKED_LOGIT)
        as_cause, as_effect = self.side_corrections(tokens).chunk(2, -1)
        query, key = self.query_key(tokens).chunk(2, -1)
        link = (query @ key.transpose(1, 2)).float() / math.sqrt(LINK_RANK)
        link = link + self.distance_bias(batch.length)
        link = LINK_BOUND * (link / LINK_BOUND).tanh()
        prior = self.prior + (SPAN_OFFSET if self.task.span_events else GRID_OFFSET)
        return encoded, Triggers(shared + as_cause, link, shared + as_effect, prior)

    def marked_rows(
        self, encoded: Encoded, pairs: Sequence[tuple[int, TokenPair]], grids: Tensor, batch: Batch
    ) -> PairRows:
        """Add to each pair's row the posterior over its triggers, as marks and as a condition."""
        rows = pair_rows(encoded, pairs, batch)
        joint = (grids - grids.detach().amax((1, 2), keepdim=True)).clamp(min=-40).exp()
        posteriors = functional.normalize(torch.stack([joint.sum(2), joint.sum(1)], 1), p=1, dim=2)
        return rows._replace(
            tokens=rows.tokens + posteriors.transpose(1, 2) @ self.marks,
            condition=torch.cat([rows.condition, (posteriors @ rows.tokens).flatten(1)], 1),
        )

    def loss(self, batch: Batch) -> Tensor:
        encoded, triggers = self.encode(batch)
        gold: dict[Link, list[TokenPair]] = defaultdict(list)
        for text, pairs in enumerate(batch.gold):
            for pair in split_pairs(pairs) if self.task.span_events else dict.fromkeys(pairs):
                gold[text, *pair.types].append(pair)
        logits = triggers.type_pair_logits()
        sides = torch.stack([logits.logsumexp(2), logits.logsumexp(1)], 1)
        loss = type_pair_loss(logits, sides, list(gold), batch, self.config)
        if not gold:
            return loss

        links = [link for link, pairs in gold.items() for _ in pairs]
        grids = triggers.grids(links, batch)

        def within(regions: Sequence[np.ndarray]) -> Tensor:
            return grids.where(batch.tensor(np.concatenate(regions)), MASKED_LOGIT)

        regions = [gold_regions(p, batch.length, self.task.span_events) for p in gold.values()]
        own = within(regions)
        taken = batch.tensor(np.stack([region.any(0) for region in regions]))
        outside = triggers.grids(list(gold), batch).masked_fill(taken, MASKED_LOGIT)
        # Where pairs divide a grid, each needs a link in its region, and no link lies outside them.
        is_part = batch.tensor([not mask.all() for region in regions for mask in region])
        loss = loss + (functional.softplus(-own.logsumexp((1, 2))) * is_part).sum()
        negatives = outside if self.task.span_events else outside.logsumexp((1, 2))
        loss = loss + functional.softplus(negatives).sum()
        if self.task.span_events:
            # Marks that end where the gold spans do would show the pointer its answer.
            own = within([gold_regions(p, batch.length, span_events=False) for p in gold.values()])
        rows = [(link[0], pair) for link, pairs in gold.items() for pair in pairs]
        return loss + self.arguments.loss(self.marked_rows(encoded, rows, own, batch), batch)

    def candidates(self, batch: Batch) -> list[list[TokenPair]]:
        encoded, triggers = self.encode(batch)
        likely = self.task.likely(triggers.type_pair_logits().sigmoid())
        links = [(text, c, e) for text, cells in enumerate(likely) for (c, e), _ in cells]
        found: list[list[TokenPair]] = [[] for _ in likely]
        if not links:
            return found

        grids = triggers.grids(links, batch)
        radius = 1 if self.task.span_events else self.config.separation
        owners, regions = peak_regions(
            grids, radius, math.log(self.task.floor), self.task.most_pairs
        )
        # Each link is read whole and, if it has several peaks, once more for each of them.
        is_part = owners.bincount()[owners] > 1
        parts = grids[owners[is_part]].masked_fill(~regions[is_part], MASKED_LOGIT)
        sources = [*links, *(links[owner] for owner in owners[is_part].tolist())]
        readings: dict[Link, list[TokenPair]] = defaultdict(list)
        scored = self._pairs(encoded, sources, torch.cat([grids, parts]), batch)
        for link, pair in zip(sources, scored, strict=True):
            readings[link].append(pair)
        for (text, *_), (whole, *peaks) in readings.items():
            apart = distinct_links(
                peaks, batch.instances[text], self.task.statistics.main_metric == "pair"
            )
            found[text] += map(joint_confidence, apart if len(apart) > 1 else [whole])
        return list(map(split_pairs, found)) if self.task.span_events else found

    def _pairs(
        self, encoded: Encoded, links: Sequence[Link], grids: Tensor, batch: Batch
    ) -> list[TokenPair]:
        """Return a pair for each link's grid, with its likeliest triggers and scored arguments."""
        probabilities = grids.logsumexp((1, 2)).sigmoid().tolist()
        cells = grids.flatten(1).argmax(1).tolist()
        pairs = [
            (text, TokenPair(TokenEvent(c), TokenEvent(e), probability, divmod(cell, batch.length)))
            for (text, c, e), probability, cell in zip(links, probabilities, cells, strict=True)
        ]
        return self.arguments.pairs(self.marked_rows(encoded, pairs, grids, batch), batch)


class TriggerLink(SchemeAdapter):
    """The TriggerLink model."""

    Config = TriggerLinkConfig
    network = TriggerLinkNetwork
    version = "2"

    def through_scheme(self, instance: Instance) -> list[TokenPair]:
        may_share = self.context.main_metric == "pair"
        return [
            pair
            for types in dict.fromkeys(pair.types for pair in instance.pairs)
            for pair in distinct_links(
                [p for p in instance.pairs if p.types == types], instance, may_share
            )
        ]

    def through_span_scheme(self, instance: Instance) -> list[TokenPair]:
        return split_pairs(instance.pairs)
