"""CasECE (after CasRel, Wei et al., 2020): the cause first, then the effect given that cause."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from ece_bench.nn import Batch, Instance, Network, SchemeAdapter, Task, TokenEvent, TokenPair
from ece_bench.nn.encoders.base import Embedded
from ece_bench.nn.heads import TypeHead
from ece_bench.nn.instances import one_event_per_type
from ece_bench.nn.losses import sparse_cross_entropy
from ece_bench.nn.span_events import nesting_layers, split_events, split_pairs

from .components.joint_confidence import JointConfidenceConfig, apply_joint_confidence
from .components.role_tagger import RoleTagger, through_boundaries
from .components.type_prior import log_odds


class CasEceConfig(JointConfidenceConfig):
    """CasECE's settings."""

    # The effect stage sees only the predicted cause's arguments above this probability.
    cause_threshold: float = Field(default=0.4, ge=0, lt=1)


class Query(NamedTuple):
    """The condition of one encoder pass over the text at index `text`.

    `cause` is given in the effect stage. `target_type` is the type whose arguments are extracted,
    or None in a pass that predicts types.
    """

    text: int
    cause: TokenEvent | None = None
    target_type: int | None = None


def cascade(pairs: Sequence[TokenPair], span_events: bool) -> dict[TokenEvent, list[TokenEvent]]:
    """Map each cause to its effects, merged by type. So are the causes, unless `span_events`."""
    if span_events:
        pairs = split_pairs(pairs)
        return {
            pair.cause: one_event_per_type(p.effect for p in pairs if p.cause == pair.cause)
            for pair in pairs
        }
    return {
        cause: one_event_per_type(pair.effect for pair in pairs if pair.cause.type == cause.type)
        for cause in one_event_per_type(pair.cause for pair in pairs)
    }


class Stage(nn.Module):
    """A PLMEE extractor: one pass predicts types, then one pass per type extracts arguments.

    `prior` holds initial type logits: one row in the cause stage, and one row per cause type in
    the effect stage.
    """

    def __init__(self, task: Task, width: int, prior: Tensor | None) -> None:
        super().__init__()
        self.type_head = TypeHead(width, task.types)
        self.tagger = RoleTagger(task, width)
        self.prior = None
        if prior is not None:
            self.prior = nn.Parameter(prior)
            nn.init.zeros_(self.type_head.output.bias)


class CascadeNetwork(Network):
    """P(cause, effect) = P(cause) P(effect | cause), from two stages that share an encoder."""

    pairs_spans = True

    def __init__(self, config: CasEceConfig, task: Task) -> None:
        super().__init__(config, task)
        # Marks: the target type of each stage, the given cause's type, and its arguments' roles.
        self.encoder = task.encoder(marks=3 * task.types + task.roles)
        width = self.encoder.width
        cause_prior = effect_prior = None
        if config.type_prior:
            pairs = torch.tensor(task.statistics.type_pairs)
            causes = pairs.sum(1, keepdim=True)
            cause_prior = log_odds(causes.view(1, -1), task.statistics.instances)
            effect_prior = log_odds(pairs, causes)
        self.cause_stage = Stage(task, width, cause_prior)
        self.effect_stage = Stage(task, width, effect_prior)

    def encode(
        self, embedded: Embedded, queries: Sequence[Query], batch: Batch
    ) -> tuple[Tensor, Tensor]:
        """Encode each query's text with its marks. Return [queries, tokens, width] and the mask."""
        types = self.task.types
        marks = np.zeros((len(queries), batch.length, 3 * types + self.task.roles), np.float32)
        for row, (_, cause, target_type) in zip(marks, queries, strict=True):
            if target_type is not None:
                row[:, target_type + (types if cause else 0)] = 1
            if cause:
                row[:, 2 * types + cause.type] = 1
                for span in cause.spans:
                    row[span.first : span.last + 1, 3 * types + span.role] += (
                        span.probability > self.config.cause_threshold
                    )
        texts = embedded.select(batch.tensor([query.text for query in queries]))
        return self.encoder(texts, batch.tensor(marks)).tokens, texts.mask

    def type_logits(
        self, stage: Stage, queries: Sequence[Query], embedded: Embedded, batch: Batch
    ) -> Tensor:
        """Return the stage's event type logits for each query: [queries, types]."""
        logits, _ = stage.type_head(*self.encode(embedded, queries, batch))
        if stage.prior is None:
            return logits
        return logits + stage.prior[batch.tensor([q.cause.type if q.cause else 0 for q in queries])]

    def loss(self, batch: Batch) -> Tensor:
        embedded = self.encoder.embed(batch)
        cascades = list(enumerate(cascade(pairs, self.task.span_events) for pairs in batch.gold))
        causes = {Query(text): one_event_per_type(groups) for text, groups in cascades}
        effects = {
            Query(text, cause): events
            for text, groups in cascades
            for cause, events in groups.items()
        }
        loss = self._stage_loss(self.cause_stage, causes, embedded, batch)
        if not effects:
            return loss
        return loss + self._stage_loss(self.effect_stage, effects, embedded, batch)

    def _stage_loss(
        self, stage: Stage, gold: dict[Query, list[TokenEvent]], embedded: Embedded, batch: Batch
    ) -> Tensor:
        logits = self.type_logits(stage, list(gold), embedded, batch)
        types = [(row, event.type) for row, events in enumerate(gold.values()) for event in events]
        loss = sparse_cross_entropy(logits, types, batch)
        events = {q._replace(target_type=event.type): event for q in gold for event in gold[q]}
        if not events:
            return loss
        tokens, mask = self.encode(embedded, list(events), batch)
        return loss + stage.tagger.loss(tokens, mask, list(events.values()), batch)

    def extract(
        self, stage: Stage, given: dict[Query, float], embedded: Embedded, batch: Batch
    ) -> list[tuple[Query, TokenEvent, float]]:
        """Return (query, event, joint probability) for each event that the stage finds.

        `given` maps each query to its own probability.
        """
        if not given:
            return []
        logits = self.type_logits(stage, list(given), embedded, batch)
        joint = logits.float().sigmoid() * batch.tensor(list(given.values()))[:, None]
        predicted = [
            (query, event_type, probability)
            for query, cells in zip(given, self.task.likely(joint), strict=True)
            for (event_type,), probability in cells
        ]
        if not predicted:
            return []
        queries = [query._replace(target_type=event_type) for query, event_type, _ in predicted]
        spans = stage.tagger.spans(*self.encode(embedded, queries, batch))
        found = [
            (query, TokenEvent(event_type, arguments), probability)
            for (query, event_type, probability), arguments in zip(predicted, spans, strict=True)
        ]
        if not self.task.span_events:
            return found
        return [
            (query, alone, probability * p_span)
            for query, event, probability in found
            for alone, p_span in split_events([event]).items()
            if probability * p_span >= self.task.floor
        ]

    def candidates(self, batch: Batch) -> list[list[TokenPair]]:
        embedded = self.encoder.embed(batch)
        texts = {Query(text): 1.0 for text in range(len(batch))}
        causes = {
            Query(q.text, cause): p
            for q, cause, p in self.extract(self.cause_stage, texts, embedded, batch)
        }
        pairs: list[list[TokenPair]] = [[] for _ in texts]
        for (text, cause, _), effect, probability in self.extract(
            self.effect_stage, causes, embedded, batch
        ):
            assert cause is not None
            pairs[text].append(TokenPair(cause, effect, probability))
        return apply_joint_confidence(pairs, self.config)


class CasEce(SchemeAdapter):
    """The paper's CasECE baseline (appendix B)."""

    Config = CasEceConfig
    network = CascadeNetwork
    version = "2"

    def through_scheme(self, instance: Instance) -> list[TokenPair]:
        _, roles = self.label_counts
        return [
            TokenPair(through_boundaries(cause, roles, 1), through_boundaries(effect, roles, 1))
            for cause, effects in cascade(instance.pairs, span_events=False).items()
            for effect in effects
        ]

    def through_span_scheme(self, instance: Instance) -> list[TokenPair]:
        def recovered(events: Iterable[TokenEvent]) -> dict[TokenEvent, float]:
            roles, layers = self.label_counts[1], nesting_layers(True)
            return split_events(through_boundaries(event, roles, layers) for event in events)

        groups = cascade(instance.pairs, span_events=True)
        return [
            TokenPair(cause, effect)
            for cause in recovered(one_event_per_type(groups))
            for effect in recovered(groups.get(cause, ()))
        ]
