"""Event-then-causality pipelines (Cui et al., 2022, section 6.3).

An extractor finds events, and a classifier scores every ordered pair of them.
"""

from collections.abc import Mapping, Sequence
from statistics import geometric_mean
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from ece_bench.nn import Batch, Instance, Network, SchemeAdapter, Task, TokenEvent, TokenPair
from ece_bench.nn.encoders.base import Embedded, Encoder
from ece_bench.nn.heads import TypeHead
from ece_bench.nn.instances import one_event_per_type
from ece_bench.nn.losses import sparse_cross_entropy
from ece_bench.nn.precision import MASKED_LOGIT
from ece_bench.nn.span_events import nesting_layers, split_events, split_pairs

from .pair_classifier import PairClassifier
from .type_prior import TypePriorConfig

# The pair classifier trains on a text's gold events and this many top-scoring wrong types.
# Where each span is an event, it also gets this many wrong spans.
NEGATIVE_EVENTS = 2


class EncodedBatch:
    """A batch with its encoder input and token vectors, which the pipeline's stages share."""

    def __init__(self, encoder: Encoder, batch: Batch) -> None:
        self.encoder = encoder
        self.batch = batch
        self.embedded: Embedded = encoder.embed(batch)
        self.tokens: Tensor = encoder(self.embedded).tokens


class EventExtractor(nn.Module):
    """Finds the arguments of each event type."""

    # Whether the extractor encodes the text again for each event type, with that type marked.
    marks_types: ClassVar[bool] = False

    def __init__(self, config: Any, task: Task, width: int) -> None:
        super().__init__()
        self.config = config
        self.task = task

    def loss(
        self, encoded: EncodedBatch, gold: Sequence[Sequence[TokenEvent]], negative_types: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Return the summed loss, and argument weights [texts, negatives, tokens].

        `gold` holds each text's events, and `negative_types` [texts, negatives] types that it
        lacks. The weights, from 0 to 1, mark the arguments that are predicted for those types.
        """
        raise NotImplementedError

    def events(
        self, encoded: EncodedBatch, likely_types: Sequence[Sequence[int]]
    ) -> list[list[TokenEvent]]:
        """Return each text's events. `likely_types` lists the type head's candidates per text."""
        raise NotImplementedError


class Pipeline(Network):
    """An event extractor, a type head and a pair classifier, trained jointly on one encoder."""

    extractor_class: ClassVar[type[EventExtractor]]
    pairs_spans = True

    def __init__(self, config: Any, task: Task) -> None:
        super().__init__(config, task)
        self.encoder = task.encoder(marks=task.types * self.extractor_class.marks_types)
        width = self.encoder.width
        self.extractor = self.extractor_class(config, task, width)
        self.type_head = TypeHead(width, task.types)
        self.pair_classifier = PairClassifier(width, task, type_prior=config.type_prior)

    def loss(self, batch: Batch) -> Tensor:
        encoded = EncodedBatch(self.encoder, batch)
        gold = [gold_events(pairs) for pairs in batch.gold]
        type_logits, pooled = self.type_head(encoded.tokens, batch.mask)
        gold_types = [(text, event.type) for text, events in enumerate(gold) for event in events]
        type_loss = sparse_cross_entropy(type_logits, gold_types, batch)

        non_gold = type_logits.detach().clone()
        non_gold[batch.index(gold_types, 2)] = MASKED_LOGIT
        negatives = non_gold.topk(min(NEGATIVE_EVENTS, self.task.types))
        extractor_loss, negative_weights = self.extractor.loss(encoded, gold, negatives.indices)

        linked = [_linked_events(pairs, self.task.span_events) for pairs in batch.gold]
        seen = [events for events, _ in linked]
        if self.task.span_events:
            with torch.no_grad():
                predicted = self._predicted_events(encoded, type_logits)
            seen = [
                events + [event for event, _ in ranked if event not in events][:NEGATIVE_EVENTS]
                for events, ranked in zip(seen, predicted, strict=True)
            ]
        types, weights, event_mask = _event_tensors(seen, batch)
        types = torch.cat([types, negatives.indices], 1)
        weights = torch.cat([weights, negative_weights * batch.mask[:, None]], 1)
        event_mask = torch.cat([event_mask, negatives.values > MASKED_LOGIT / 2], 1)
        pair_logits = self.pair_classifier(encoded.tokens, pooled, types, weights)
        gold_pairs = [(text, *link) for text, (_, links) in enumerate(linked) for link in links]
        pair_mask = event_mask[:, :, None] & event_mask[:, None]
        pair_loss = sparse_cross_entropy(pair_logits, gold_pairs, batch, pair_mask)
        return type_loss + extractor_loss + pair_loss

    def candidates(self, batch: Batch) -> list[list[TokenPair]]:
        encoded = EncodedBatch(self.encoder, batch)
        type_logits, pooled = self.type_head(encoded.tokens, batch.mask)
        ranked = self._predicted_events(encoded, type_logits)
        types, weights, _ = _event_tensors([[event for event, _ in row] for row in ranked], batch)
        pair_logits = self.pair_classifier(encoded.tokens, pooled, types, weights)
        # The classifier reads a span's mean token, so it cannot tell the right edges from near
        # misses. Under `min`, its score would often choose among them; the extractor's must count.
        combine = geometric_mean if self.task.span_events else min
        return [
            [
                TokenPair(cause, effect, combine((causal[c][e], p_cause, p_effect)))
                for c, (cause, p_cause) in enumerate(events)
                for e, (effect, p_effect) in enumerate(events)
                if causal[c][e] >= self.task.floor
            ]
            for events, causal in zip(ranked, pair_logits.sigmoid().tolist(), strict=True)
        ]

    def _predicted_events(
        self, encoded: EncodedBatch, type_logits: Tensor
    ) -> list[list[tuple[TokenEvent, float]]]:
        """Extract each text's events, and rank them."""
        type_probabilities = [
            {event_type: probability for (event_type,), probability in cells}
            for cells in self.task.likely(type_logits.float().sigmoid(), per_pair=2)
        ]
        extracted = self.extractor.events(encoded, [list(types) for types in type_probabilities])
        return list(map(self._ranked_events, extracted, type_probabilities))

    def _ranked_events(
        self, extracted: Sequence[TokenEvent], type_probabilities: Mapping[int, float]
    ) -> list[tuple[TokenEvent, float]]:
        """Return one text's top-k events with their confidences, the most confident first."""

        if self.task.span_events:
            spans = split_events(extracted).items()
            if self.extractor.marks_types:
                spans = {e: p * type_probabilities[e.type] for e, p in spans}.items()
            return sorted(spans, key=lambda item: -item[1])[: 2 * self.task.most_pairs]

        def confidence(event: TokenEvent) -> float:
            # Arguments extracted for a given type are no evidence that the type is present.
            spans = () if self.extractor.marks_types else event.spans
            return max([type_probabilities.get(event.type, 0.0), *(s.probability for s in spans)])

        # The type head supplies the events that have no argument.
        events = one_event_per_type([*extracted, *map(TokenEvent, type_probabilities)])
        events.sort(key=confidence, reverse=True)
        return [(event, confidence(event)) for event in events[: 2 * self.task.most_pairs]]


class PipelineAdapter(SchemeAdapter):
    """The adapter of a `Pipeline`. Its ceiling assumes a perfect pair classifier."""

    Config = TypePriorConfig
    version = "2"

    def recovered_events(self, instance: Instance, layers: int) -> list[TokenEvent]:
        """Return the gold events after encoding them as the extractor's tags and decoding them."""
        return gold_events(instance.pairs)

    def through_scheme(self, instance: Instance) -> list[TokenPair]:
        events = {event.type: event for event in self.recovered_events(instance, 1)}
        return [
            TokenPair(events.get(cause, TokenEvent(cause)), events.get(effect, TokenEvent(effect)))
            for cause, effect in dict.fromkeys(pair.types for pair in instance.pairs)
        ]

    def through_span_scheme(self, instance: Instance) -> list[TokenPair]:
        found = split_events(self.recovered_events(instance, nesting_layers(True)))
        return [p for p in split_pairs(instance.pairs) if p.cause in found and p.effect in found]


def gold_events(pairs: Sequence[TokenPair]) -> list[TokenEvent]:
    """Return the events of `pairs`, merged into one event per type."""
    return one_event_per_type(event for pair in pairs for event in pair.events)


def _linked_events(
    pairs: Sequence[TokenPair], span_events: bool
) -> tuple[list[TokenEvent], list[tuple[int, int]]]:
    """Return the events that the pair classifier sees, and each gold pair's indices in them."""
    if span_events:
        pairs = split_pairs(pairs)
        events = list(dict.fromkeys(event for pair in pairs for event in pair.events))
        return events, [(events.index(pair.cause), events.index(pair.effect)) for pair in pairs]
    events = gold_events(pairs)
    types = [event.type for event in events]
    return events, [(types.index(pair.cause.type), types.index(pair.effect.type)) for pair in pairs]


def _event_tensors(
    events: Sequence[Sequence[TokenEvent]], batch: Batch
) -> tuple[Tensor, Tensor, Tensor]:
    """Return types [texts, events], argument weights [texts, events, tokens] and a mask."""
    shape = len(batch), max(1, *map(len, events))
    types, event_mask = np.zeros(shape, np.int64), np.zeros(shape, bool)
    weights = np.zeros((*shape, batch.length), np.float32)
    for text, text_events in enumerate(events):
        for index, event in enumerate(text_events):
            types[text, index], event_mask[text, index] = event.type, True
            for span in sorted(event.spans, key=lambda span: span.probability):
                weights[text, index, span.first : span.last + 1] = span.probability
    return batch.tensor(types), batch.tensor(weights), batch.tensor(event_mask)
