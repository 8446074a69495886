"""PLMEE (Yang et al., 2019): types first, then the text encoded again for each type's arguments."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from ece_bench.nn import Batch, Instance, Task, TokenEvent, TokenPair

from .components.joint_confidence import JointConfidenceConfig, apply_joint_confidence
from .components.pipeline import (
    EncodedBatch,
    EventExtractor,
    Pipeline,
    PipelineAdapter,
    gold_events,
)
from .components.role_tagger import RoleTagger, through_boundaries


class PlmeeExtractor(EventExtractor):
    """Extracts a type's arguments with a `RoleTagger`, from the text marked with that type."""

    marks_types = True

    def __init__(self, config: Any, task: Task, width: int) -> None:
        super().__init__(config, task, width)
        self.tagger = RoleTagger(task, width)

    def encode_for(
        self, encoded: EncodedBatch, texts: Tensor, types: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Encode the texts at indices `texts`, one per type. Return token vectors and the mask.

        The data has no triggers to mark, so the type is marked on every token.
        """
        embedded = encoded.embedded.select(texts)
        marks = torch.eye(self.task.types, device=types.device)[types, None]
        return encoded.encoder(embedded, marks).tokens, embedded.mask

    def loss(
        self, encoded: EncodedBatch, gold: Sequence[Sequence[TokenEvent]], negative_types: Tensor
    ) -> tuple[Tensor, Tensor]:
        batch = encoded.batch
        loss = torch.zeros((), device=negative_types.device)
        if rows := [(text, event.type) for text, events in enumerate(gold) for event in events]:
            tokens, mask = self.encode_for(encoded, *batch.index(rows, 2))
            loss = self.tagger.loss(tokens, mask, [e for events in gold for e in events], batch)
        # Keep this after the loss: autocast caches cast weights, and these would have no gradient.
        with torch.no_grad():
            texts = torch.arange(len(batch), device=negative_types.device)
            texts = texts[:, None].expand_as(negative_types).flatten()
            tokens, _ = self.encode_for(encoded, texts, negative_types.flatten())
            # Use only boundary tokens, as decoding whole spans would synchronise with the GPU.
            argument_weights = self.tagger(tokens).flatten(2).amax(-1).sigmoid()
            argument_weights = argument_weights.unflatten(0, negative_types.shape)
        return loss, argument_weights

    def events(
        self, encoded: EncodedBatch, likely_types: Sequence[Sequence[int]]
    ) -> list[list[TokenEvent]]:
        events: list[list[TokenEvent]] = [[] for _ in likely_types]
        rows = [(text, t) for text, types in enumerate(likely_types) for t in types]
        if rows:
            spans = self.tagger.spans(*self.encode_for(encoded, *encoded.batch.index(rows, 2)))
            for (text, event_type), arguments in zip(rows, spans, strict=True):
                events[text].append(TokenEvent(event_type, arguments))
        return events


class PlmeePipeline(Pipeline):
    """The pipeline with PLMEE's extractor."""

    extractor_class = PlmeeExtractor

    def candidates(self, batch: Batch) -> list[list[TokenPair]]:
        return apply_joint_confidence(super().candidates(batch), self.config)


class Plmee(PipelineAdapter):
    """The paper's PLMEE+Causality baseline."""

    Config = JointConfidenceConfig
    network = PlmeePipeline

    def recovered_events(self, instance: Instance, layers: int) -> list[TokenEvent]:
        _, roles = self.label_counts
        return [through_boundaries(event, roles, layers) for event in gold_events(instance.pairs)]
