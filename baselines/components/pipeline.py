"""Event-then-causality: an event extractor, then the pair classifier over its events."""

from collections.abc import Sequence
from itertools import product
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

from .pair_classifier import PairClassifier
from .type_prior import TypePriorConfig

# The likeliest wrong events of each training text join its gold ones, as negatives.
WRONG_EVENTS = 2


class Reading:
    """A batch after the pipeline's first pass."""

    def __init__(self, encoder: Encoder, batch: Batch) -> None:
        self.encoder = encoder
        self.batch = batch
        self.embedded: Embedded = encoder.embed(batch)
        self.tokens: Tensor = encoder(self.embedded).tokens


class EventExtractor(nn.Module):
    """Finds events' arguments. All arguments of one type make one event."""

    # Whether the text is encoded again, marked with an event type.
    marks_types: ClassVar[bool] = False

    def __init__(self, config: Any, task: Task, width: int) -> None:
        super().__init__()
        self.config = config
        self.task = task

    def loss(
        self, reading: Reading, gold: Sequence[Sequence[TokenEvent]], wrong_types: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The loss, and the tokens taken for arguments of `wrong_types`: [texts, types, tokens]."""
        raise NotImplementedError

    def events(
        self, reading: Reading, likely_types: Sequence[Sequence[int]]
    ) -> list[list[TokenEvent]]:
        raise NotImplementedError


class Pipeline(Network):
    extractor_class: ClassVar[type[EventExtractor]]

    def __init__(self, config: Any, task: Task) -> None:
        super().__init__(config, task)
        self.encoder = task.encoder(marks=task.types * self.extractor_class.marks_types)
        width = self.encoder.width
        self.extractor = self.extractor_class(config, task, width)
        self.type_head = TypeHead(width, task.types)
        self.pair_classifier = PairClassifier(width, task, type_prior=config.type_prior)

    def loss(self, batch: Batch) -> Tensor:
        reading = Reading(self.encoder, batch)
        gold = [gold_events(pairs) for pairs in batch.gold]
        type_logits, readings = self.type_head(reading.tokens, batch.mask)
        gold_types = [(text, event.type) for text, events in enumerate(gold) for event in events]
        loss = sparse_cross_entropy(type_logits, gold_types, batch)

        others = type_logits.detach().clone()
        others[batch.index(gold_types, 2)] = MASKED_LOGIT
        wrong = others.topk(min(WRONG_EVENTS, self.task.types))
        extractor_loss, wrong_covered = self.extractor.loss(reading, gold, wrong.indices)

        types, covered, present = _event_tensors(gold, batch)
        types = torch.cat([types, wrong.indices], 1)
        covered = torch.cat([covered, wrong_covered * batch.mask[:, None]], 1)
        present = torch.cat([present, wrong.values > MASKED_LOGIT / 2], 1)
        pair_logits = self.pair_classifier(reading.tokens, readings, types, covered)
        places = [{event.type: place for place, event in enumerate(events)} for events in gold]
        causal = [
            (text, places[text][pair.cause.type], places[text][pair.effect.type])
            for text, pairs in enumerate(batch.gold)
            for pair in pairs
        ]
        both_present = present[:, :, None] & present[:, None]
        return (
            loss + extractor_loss + sparse_cross_entropy(pair_logits, causal, batch, both_present)
        )

    def candidates(self, batch: Batch) -> list[list[TokenPair]]:
        reading = Reading(self.encoder, batch)
        type_logits, readings = self.type_head(reading.tokens, batch.mask)
        likely = [
            {event_type: probability for (event_type,), probability in cells}
            for cells in self.task.likely(type_logits.float().sigmoid(), per_pair=2)
        ]
        extracted = self.extractor.events(reading, [list(types) for types in likely])

        def belief(event: TokenEvent, text: int) -> float:
            # Arguments found for a given type say nothing of whether that type is there.
            evidence = () if self.extractor.marks_types else event.spans
            return max([likely[text].get(event.type, 0.0), *(s.probability for s in evidence)])

        # The type head supplies the events that have no argument.
        events = [
            sorted(
                one_event_per_type([*found, *map(TokenEvent, likely[text])]),
                key=lambda event, text=text: -belief(event, text),  # type: ignore[misc]
            )[: 2 * self.task.most_pairs]
            for text, found in enumerate(extracted)
        ]
        types, covered, _ = _event_tensors(events, batch)
        causal = self.pair_classifier(reading.tokens, readings, types, covered).sigmoid().tolist()
        return [
            [
                TokenPair(
                    cause,
                    effect,
                    min(causal[text][c][e], belief(cause, text), belief(effect, text)),
                )
                for (c, cause), (e, effect) in product(enumerate(found), repeat=2)
                if causal[text][c][e] >= self.task.floor
            ]
            for text, found in enumerate(events)
        ]


class PipelineAdapter(SchemeAdapter):
    Config = TypePriorConfig
    version = "2"

    def recovered_events(self, instance: Instance) -> list[TokenEvent]:
        """The gold events after the extractor's own encoding and decoding."""
        return gold_events(instance.pairs)

    def through_scheme(self, instance: Instance) -> list[TokenPair]:
        events = {event.type: event for event in self.recovered_events(instance)}
        return [
            TokenPair(events.get(cause, TokenEvent(cause)), events.get(effect, TokenEvent(effect)))
            for cause, effect in dict.fromkeys(pair.types for pair in instance.pairs)
        ]


def gold_events(pairs: Sequence[TokenPair]) -> list[TokenEvent]:
    return one_event_per_type(event for pair in pairs for event in pair.events)


def _event_tensors(
    events: Sequence[Sequence[TokenEvent]], batch: Batch
) -> tuple[Tensor, Tensor, Tensor]:
    """Types [texts, events], argument tokens [texts, events, tokens], and which events are real."""
    shape = len(batch), max(1, *map(len, events))
    types, present = np.zeros(shape, np.int64), np.zeros(shape, bool)
    covered = np.zeros((*shape, batch.length), np.float32)
    for text, found in enumerate(events):
        for place, event in enumerate(found):
            types[text, place], present[text, place] = event.type, True
            for span in sorted(event.spans, key=lambda span: span.probability):
                covered[text, place, span.first : span.last + 1] = span.probability
    return batch.tensor(types), batch.tensor(covered), batch.tensor(present)
