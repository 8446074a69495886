"""BIO labels over type x role, and the extractor that BERT-Softmax and BERT-CRF build on.

Label 0 is O; then come B and I for each type and role in turn.
"""

from collections.abc import Sequence

from torch import Tensor

from ece_bench.nn import Batch, Instance, Task, TokenEvent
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


def to_labels(instance: Instance, roles: int) -> list[int]:
    """Encode the gold events as one BIO label per token."""
    labels = [OUTSIDE] * len(instance)
    spans = ((event.type, span) for event in gold_events(instance.pairs) for span in event.spans)
    for event_type, span in without_collisions(instance, spans):
        begin = 1 + 2 * (event_type * roles + span.role)
        labels[span.first : span.last + 1] = [begin] + [begin + 1] * (span.last - span.first)
    return labels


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
        self.emissions = label_layer(width, self.labels, 2 * task.statistics.arguments_per_token)

    def label_loss(self, emissions: Tensor, labels: Tensor, batch: Batch) -> Tensor:
        """Return the summed loss of `emissions` [texts, tokens, labels] for the gold `labels`."""
        raise NotImplementedError

    def best_labels(self, emissions: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        """Return the best labels [texts, tokens], and probabilities [texts, tokens, labels]."""
        raise NotImplementedError

    def loss(
        self, encoded: EncodedBatch, gold: Sequence[Sequence[TokenEvent]], negative_types: Tensor
    ) -> tuple[Tensor, Tensor]:
        emissions = self.emissions(encoded.tokens).float()
        labels = label_tensor(encoded.batch, lambda instance: to_labels(instance, self.task.roles))
        predicted = penalise_outside(emissions.detach(), self.config.outside_penalty).argmax(-1)
        predicted_types = (predicted - 1) // (2 * self.task.roles)
        argument_weights = predicted_types[:, None] == negative_types[..., None]
        return self.label_loss(emissions, labels, encoded.batch), argument_weights

    def events(
        self, encoded: EncodedBatch, likely_types: Sequence[Sequence[int]]
    ) -> list[list[TokenEvent]]:
        best = self.best_labels(self.emissions(encoded.tokens).float(), encoded.batch)
        return [to_events(row, self.task.roles) for row in labelled_tokens(*best, encoded.batch)]


class BioAdapter(PipelineAdapter):
    """The adapter of a pipeline with a `BioExtractor`."""

    Config = BioConfig

    def recovered_events(self, instance: Instance) -> list[TokenEvent]:
        _, roles = self.label_counts
        return to_events([(label, 1.0) for label in to_labels(instance, roles)], roles)
