"""BIO labels over type x role, and the extractor that BERT-Softmax and BERT-CRF build on.

Label 0 is O; then come B and I for each type and role in turn.
"""

from collections.abc import Sequence

from torch import Tensor

from ece_bench.nn import Batch, Instance, Task, TokenEvent
from ece_bench.nn.spans import END, START, decode_spans

from .pipeline import EventExtractor, PipelineAdapter, Reading, gold_events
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
    labels = [OUTSIDE] * len(instance)
    claims = ((event.type, span) for event in gold_events(instance.pairs) for span in event.spans)
    for event_type, span in without_collisions(instance, claims):
        begin = 1 + 2 * (event_type * roles + span.role)
        labels[span.first : span.last + 1] = [begin] + [begin + 1] * (span.last - span.first)
    return labels


def to_events(labelled: Sequence[tuple[int, float]], roles: int) -> list[TokenEvent]:
    """A span takes its type from its first token and runs on through any I of its role.
    An I that continues nothing starts a span."""
    runs: list[list[int]] = []  # type, role, first, last
    for token, (label, _) in enumerate(labelled):
        if label != OUTSIDE:
            kind, inside = divmod(label - 1, 2)
            event_type, role = divmod(kind, roles)
            if inside and runs and runs[-1][1] == role and runs[-1][3] == token - 1:
                runs[-1][3] = token
            else:
                runs.append([event_type, role, token, token])
    spans = decode_spans(
        ((event_type,), role, boundary, token, labelled[token][1])
        for event_type, role, first, last in runs
        for boundary, token in ((START, first), (END, last))
    )
    return [TokenEvent(event_type, tuple(found)) for (event_type,), found in spans.items()]


class BioExtractor(EventExtractor):
    def __init__(self, config: SingleLabelConfig, task: Task, width: int) -> None:
        super().__init__(config, task, width)
        self.labels = 1 + 2 * task.types * task.roles
        self.emissions = label_layer(width, self.labels, 2 * task.statistics.arguments_per_token)

    def label_loss(self, emissions: Tensor, labels: Tensor, batch: Batch) -> Tensor:
        raise NotImplementedError

    def best_labels(self, emissions: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        """Labels [texts, tokens], and every label's probability [texts, tokens, labels]."""
        raise NotImplementedError

    def loss(
        self, reading: Reading, gold: Sequence[Sequence[TokenEvent]], wrong_types: Tensor
    ) -> tuple[Tensor, Tensor]:
        emissions = self.emissions(reading.tokens).float()
        labels = label_tensor(reading.batch, lambda instance: to_labels(instance, self.task.roles))
        guesses = penalise_outside(emissions.detach(), self.config.outside_penalty).argmax(-1)
        guessed_types = (guesses - 1) // (2 * self.task.roles)
        covered = guessed_types[:, None] == wrong_types[..., None]
        return self.label_loss(emissions, labels, reading.batch), covered

    def events(
        self, reading: Reading, likely_types: Sequence[Sequence[int]]
    ) -> list[list[TokenEvent]]:
        best = self.best_labels(self.emissions(reading.tokens).float(), reading.batch)
        return [to_events(row, self.task.roles) for row in labelled_tokens(*best, reading.batch)]


class BioAdapter(PipelineAdapter):
    Config = BioConfig

    def recovered_events(self, instance: Instance) -> list[TokenEvent]:
        _, roles = self.label_counts
        return to_events([(label, 1.0) for label in to_labels(instance, roles)], roles)
