"""PLMEE (Yang et al., 2019): types first, then the text encoded again for each type's arguments."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from ece_bench.nn import Instance, Task, TokenEvent

from .components.pipeline import EventExtractor, Pipeline, PipelineAdapter, Reading, gold_events
from .components.role_tagger import RoleTagger, through_boundaries


class PlmeeExtractor(EventExtractor):
    marks_types = True

    def __init__(self, config: Any, task: Task, width: int) -> None:
        super().__init__(config, task, width)
        self.tagger = RoleTagger(task, width)

    def encode_for(self, reading: Reading, texts: Tensor, types: Tensor) -> tuple[Tensor, Tensor]:
        """Tokens and mask of each text, with its type marked on every token: there is no trigger
        to mark."""
        embedded = reading.embedded.select(texts)
        marks = torch.eye(self.task.types, device=types.device)[types, None]
        return reading.encoder(embedded, marks).tokens, embedded.mask

    def loss(
        self, reading: Reading, gold: Sequence[Sequence[TokenEvent]], wrong_types: Tensor
    ) -> tuple[Tensor, Tensor]:
        batch = reading.batch
        loss = torch.zeros((), device=wrong_types.device)
        if rows := [(text, event.type) for text, events in enumerate(gold) for event in events]:
            tokens, mask = self.encode_for(reading, *batch.index(rows, 2))
            loss = self.tagger.loss(tokens, mask, [e for events in gold for e in events], batch)
        # This comes second: autocast may reuse a cast of the weights made without a gradient.
        with torch.no_grad():
            texts = torch.arange(len(batch), device=wrong_types.device)
            texts = texts[:, None].expand_as(wrong_types).flatten()
            tokens, _ = self.encode_for(reading, texts, wrong_types.flatten())
            # Boundary tokens stand in for whole spans, which would have to be decoded on the host.
            covered = self.tagger(tokens).flatten(2).amax(-1).sigmoid()
            covered = covered.unflatten(0, wrong_types.shape)
        return loss, covered

    def events(
        self, reading: Reading, likely_types: Sequence[Sequence[int]]
    ) -> list[list[TokenEvent]]:
        events: list[list[TokenEvent]] = [[] for _ in likely_types]
        rows = [(text, t) for text, types in enumerate(likely_types) for t in types]
        if rows:
            spans = self.tagger.spans(*self.encode_for(reading, *reading.batch.index(rows, 2)))
            for (text, event_type), found in zip(rows, spans, strict=True):
                events[text].append(TokenEvent(event_type, found))
        return events


class PlmeePipeline(Pipeline):
    extractor_class = PlmeeExtractor


class Plmee(PipelineAdapter):
    network = PlmeePipeline

    def recovered_events(self, instance: Instance) -> list[TokenEvent]:
        return [through_boundaries(event) for event in gold_events(instance.pairs)]
