"""Novel-tagging (after Zheng et al., 2017): one softmax over side-type-role-boundary labels."""

from collections.abc import Iterator, Sequence
from itertools import product

from pydantic import NonNegativeFloat, PositiveFloat
from torch import Tensor
from torch.nn import functional

from ece_bench.nn import Batch, Instance, Network, SchemeAdapter, Span, Task, TokenEvent, TokenPair
from ece_bench.nn.span_events import split_pairs
from ece_bench.nn.spans import END, START, Boundaries, decode_spans
from ece_bench.schema import CAUSE, EFFECT

from .components.single_label import (
    OUTSIDE,
    SingleLabelConfig,
    label_layer,
    label_tensor,
    labelled_tokens,
    penalise_outside,
    without_collisions,
)


class NovelTaggingConfig(SingleLabelConfig):
    """Novel-tagging's settings."""

    # Zheng et al.'s biased objective: the loss weight of tagged tokens, relative to O.
    bias_weight: PositiveFloat = 3.0
    outside_penalty: NonNegativeFloat = 1.0


def to_labels(instance: Instance, types: int, roles: int) -> list[int]:
    """Encode the gold pairs as one label per token.

    A one-token argument has only a Start label. Where spans collide, the cause's has priority.
    """
    spans = dict.fromkeys(
        (side * types + pair.events[side].type, span)
        for side in (CAUSE, EFFECT)
        for pair in instance.pairs
        for span in pair.events[side].spans
    )
    labels = [OUTSIDE] * len(instance)
    for event, span in without_collisions(instance, spans):
        label = 1 + 2 * (event * roles + span.role)
        labels[span.last], labels[span.first] = label + END, label + START
    return labels


def _end_before_next_start(starts: Boundaries, ends: Boundaries) -> Iterator[tuple[int, int]]:
    """A Start with no End before the next Start is a one-token argument."""
    firsts = sorted(starts)
    for first, following in zip(firsts, [*firsts[1:], float("inf")], strict=False):
        yield first, min((last for last in ends if first < last < following), default=first)


def to_pairs(
    labelled: Sequence[tuple[int, float]],
    fallbacks: Sequence[tuple[int, float]],
    types: int,
    roles: int,
) -> list[TokenPair]:
    """Decode each token's (label, probability), pairing every cause with every effect.

    A side with no tag takes its (type, probability) from `fallbacks`.
    """
    tags = []
    for token, (label, probability) in enumerate(labelled):
        if label != OUTSIDE:
            event_role, boundary = divmod(label - 1, 2)
            tags.append(((), event_role % roles, boundary, token, probability))
    sides: tuple[dict[int, list[Span]], dict[int, list[Span]]] = ({}, {})
    for span in decode_spans(tags, _end_before_next_start).get((), ()):
        side, event_type = divmod((labelled[span.first][0] - 1) // (2 * roles), types)
        sides[side].setdefault(event_type, []).append(span)
    if not any(sides):
        return []
    causes, effects = (
        [
            (TokenEvent(t, tuple(spans)), max(s.probability for s in spans))
            for t, spans in side.items()
        ]
        or [(TokenEvent(fallback_type), share)]
        for side, (fallback_type, share) in zip(sides, fallbacks, strict=True)
    )
    return [
        TokenPair(cause, effect, min(p, q)) for (cause, p), (effect, q) in product(causes, effects)
    ]


class NovelTaggingNetwork(Network):
    """A softmax at each token over O and all side-type-role-boundary labels."""

    pairs_spans = True

    def __init__(self, config: NovelTaggingConfig, task: Task) -> None:
        super().__init__(config, task)
        self.encoder = task.encoder()
        labels = 1 + 2 * task.types * task.roles * 2
        self.labels = label_layer(
            self.encoder.width, labels, 2 * task.statistics.arguments_per_token
        )

    def forward(self, batch: Batch) -> Tensor:
        """Return logits [texts, tokens, labels]."""
        return self.labels(self.encoder.read(batch).tokens).float()

    def loss(self, batch: Batch) -> Tensor:
        rows = (to_labels(i, self.task.types, self.task.roles) for i in batch.instances)
        labels = label_tensor(batch, rows).flatten()
        losses = functional.cross_entropy(self(batch).flatten(0, 1), labels, reduction="none")
        return losses.where(labels == OUTSIDE, losses * self.config.bias_weight).sum()

    def candidates(self, batch: Batch) -> list[list[TokenPair]]:
        logits, types = self(batch), self.task.types
        probabilities = logits.softmax(-1) * batch.mask[..., None]
        labels = penalise_outside(logits, self.config.outside_penalty).argmax(-1)
        # An untagged side falls back on the type with the most probability mass in the text.
        mass = probabilities[..., 1:].sum(1).unflatten(-1, (2, types, -1)).sum(-1)
        shares, best_types = functional.normalize(mass, p=1, dim=-1).max(-1)  # [texts, sides]
        rows = labelled_tokens(labels, probabilities, batch), best_types.tolist(), shares.tolist()
        pairs = [
            to_pairs(labelled, list(zip(best, share, strict=True)), types, self.task.roles)
            for labelled, best, share in zip(*rows, strict=True)
        ]
        return list(map(split_pairs, pairs)) if self.task.span_events else pairs


class NovelTagging(SchemeAdapter):
    """The paper's Novel-tagging baseline (appendix B)."""

    Config = NovelTaggingConfig
    network = NovelTaggingNetwork

    def through_scheme(self, instance: Instance) -> list[TokenPair]:
        if not instance.pairs:
            return []
        labelled = [(label, 1.0) for label in to_labels(instance, *self.label_counts)]
        # For the ceiling, assume that an untagged side's type is predicted correctly.
        fallbacks = [(event_type, 1.0) for event_type in instance.pairs[0].types]
        return to_pairs(labelled, fallbacks, *self.label_counts)

    def through_span_scheme(self, instance: Instance) -> list[TokenPair]:
        return split_pairs(self.through_scheme(instance))
