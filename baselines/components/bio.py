"""BIO labels over type x role, and the extractor that BERT-Softmax and BERT-CRF build on.

Label 0 is O; then come B and I for each type and role in turn.
"""

from collections.abc import Sequence
from itertools import chain

from torch import Tensor

from ece_bench.nn import Batch, Instance, Task, TokenEvent
from ece_bench.nn.span_events import in_layers, nesting_layers
from ece_bench.nn.spans import END, START, decode_spans

from .pipeline import EncodedBatch, EventExtractor, PipelineAdapter, gold_events
from .single_label import (
    OUTSIDE,
    SingleLabelConfig,
    label_layer,
    label_tensor,
    labelled_tokens,
    penalise_outside,
    without_collisions,
)
from .type_prior import TypePriorConfig


class BioConfig(SingleLabelConfig, TypePriorConfig):
    """The settings of BERT-Softmax and BERT-CRF."""


def to_labels(instance: Instance, roles: int, layers: int = 1) -> list[list[int]]:
    """Encode the gold events as one BIO label per token, in each of `layers` rows."""
    spans = ((event.type, span) for event in gold_events(instance.pairs) for span in event.spans)
    rows = []
    for layer in in_layers(spans, layers):
        rows.append(labels := [OUTSIDE] * len(instance))
        for event_type, span in without_collisions(instance, layer):
            begin = 1 + 2 * (event_type * roles + span.role)
            labels[span.first : span.last + 1] = [begin] + [begin + 1] * (span.last - span.first)
    return rows


def to_events(labelled: Sequence[tuple[int, float]], roles: int) -> list[TokenEvent]:
    """Decode each token's (label, probability) into events.

    A span takes its type from its first token, and continues through any I label of the same role.
    An I label that continues no span starts one.
    """
    runs: list[list[int]] = []  # type, role, first, last
    for token, (label, _) in enumerate(labelled):
        if label != OUTSIDE:
            type_role, inside = divmod(label - 1, 2)
            event_type, role = divmod(type_role, roles)
            if inside and runs and runs[-1][1] == role and runs[-1][3] == token - 1:
                runs[-1][3] = token
            else:
                runs.append([event_type, role, token, token])
    spans = decode_spans(
        (event_type, role, boundary, token, labelled[token][1])
        for event_type, role, first, last in runs
        for boundary, token in ((START, first), (END, last))
    )
    return [TokenEvent(event_type, tuple(arguments)) for event_type, arguments in spans.items()]


class BioExtractor(EventExtractor):
    """A BIO sequence tagger. Subclasses supply the loss and the label decoding."""

    def __init__(self, config: SingleLabelConfig, task: Task, width: int) -> None:
        super().__init__(config, task, width)
        self.labels = 1 + 2 * task.types * task.roles
        self.layers = nesting_layers(task.span_events)
        tagged_share = 2 * task.statistics.arguments_per_token
        self.emissions = label_layer(width, self.labels, tagged_share, self.layers)

    def _layer_emissions(self, encoded: EncodedBatch) -> tuple[Tensor, Batch]:
        """Return emissions [texts x layers, tokens, labels], and the batch of those rows."""
        emissions = self.emissions(encoded.tokens).float().unflatten(-1, (self.layers, -1))
        batch = encoded.batch
        rows = [instance for instance in batch.instances for _ in range(self.layers)]
        return emissions.transpose(1, 2).flatten(0, 1), Batch(rows, batch.device, batch.length)

    def label_loss(self, emissions: Tensor, labels: Tensor, batch: Batch) -> Tensor:
        """Return the summed loss of `emissions` [texts, tokens, labels] for the gold `labels`."""
        raise NotImplementedError

    def best_labels(self, emissions: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        """Return the best labels [texts, tokens], and probabilities [texts, tokens, labels]."""
        raise NotImplementedError

    def loss(
        self, encoded: EncodedBatch, gold: Sequence[Sequence[TokenEvent]], negative_types: Tensor
    ) -> tuple[Tensor, Tensor]:
        emissions, rows = self._layer_emissions(encoded)
        tagged = (to_labels(i, self.task.roles, self.layers) for i in encoded.batch.instances)
        labels = label_tensor(rows, chain.from_iterable(tagged))
        predicted = penalise_outside(emissions.detach(), self.config.outside_penalty).argmax(-1)
        predicted_types = (predicted[:: self.layers] - 1) // (2 * self.task.roles)
        argument_weights = predicted_types[:, None] == negative_types[..., None]
        return self.label_loss(emissions, labels, rows), argument_weights

    def events(
        self, encoded: EncodedBatch, likely_types: Sequence[Sequence[int]]
    ) -> list[list[TokenEvent]]:
        emissions, rows = self._layer_emissions(encoded)
        events: list[list[TokenEvent]] = [[] for _ in likely_types]
        for row, labelled in enumerate(labelled_tokens(*self.best_labels(emissions, rows), rows)):
            events[row // self.layers] += to_events(labelled, self.task.roles)
        return events


class BioAdapter(PipelineAdapter):
    """The adapter of a pipeline with a `BioExtractor`."""

    Config = BioConfig

    def recovered_events(self, instance: Instance, layers: int) -> list[TokenEvent]:
        _, roles = self.label_counts
        return [
            event
            for labels in to_labels(instance, roles, layers)
            for event in to_events([(label, 1.0) for label in labels], roles)
        ]
