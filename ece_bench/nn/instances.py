"""Texts and causal pairs as networks see them: token positions and label indices."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

# An argument's role and token ids, wherever in the text it occurs.
ArgumentKey = tuple[int, tuple[int, ...]]


class Span(NamedTuple):
    """An argument, from its first to its last token inclusive."""

    role: int
    first: int
    last: int
    probability: float = 1.0


class TokenEvent(NamedTuple):
    """An event: the index of its type, and its arguments."""

    type: int
    spans: tuple[Span, ...] = ()


class TokenPair(NamedTuple):
    """A cause and its effect, with the model's confidence and perhaps a trigger token for each."""

    cause: TokenEvent
    effect: TokenEvent
    probability: float = 1.0
    triggers: tuple[int, int] | None = None

    @property
    def events(self) -> tuple[TokenEvent, TokenEvent]:
        """The cause and the effect."""
        return self.cause, self.effect

    @property
    def types(self) -> tuple[int, int]:
        """The cause's type and the effect's type."""
        return self.cause.type, self.effect.type


@dataclass
class Instance:
    """A tokenized text, or one window of a long one.

    `starts` and `ends` are each token's character offsets. `pairs` is gold, and empty at inference.
    """

    ids: list[int]
    starts: list[int]
    ends: list[int]
    pairs: tuple[TokenPair, ...] = ()
    # A frozen encoder's states, [tokens, hidden].
    features: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.ids)

    def string(self, span: Span) -> tuple[int, ...]:
        """Return the token ids of `span`."""
        return tuple(self.ids[span.first : span.last + 1])

    def occurrences(self, span: Span) -> Iterator[Span]:
        """Yield every span with the same tokens as `span`, in text order."""
        wanted = self.ids[span.first : span.last + 1]
        for first, token in enumerate(self.ids):
            if token == wanted[0] and self.ids[first : first + len(wanted)] == wanted:
                yield span._replace(first=first, last=first + len(wanted) - 1)

    def best_occurrences(self, spans: Iterable[Span]) -> dict[ArgumentKey, Span]:
        """Map each role and string among `spans` to its most probable span."""
        ascending = sorted(spans, key=lambda span: span.probability)
        return {(span.role, self.string(span)): span for span in ascending}


def group_spans[Key: Hashable](
    groups: Iterable[tuple[Key, Iterable[Span]]],
) -> dict[Key, tuple[Span, ...]]:
    """Collect the distinct spans of each key, in text order."""
    merged: dict[Key, set[Span]] = {}
    for key, spans in groups:
        merged.setdefault(key, set()).update(spans)
    return {
        key: tuple(sorted(spans, key=lambda span: (span.first, span.last, span.role)))
        for key, spans in merged.items()
    }


def one_event_per_type(events: Iterable[TokenEvent]) -> list[TokenEvent]:
    """Merge the events that have the same type."""
    return [TokenEvent(*event) for event in group_spans(events).items()]


def one_pair_per_types(pairs: Iterable[TokenPair]) -> list[TokenPair]:
    """Merge the pairs that have the same cause and effect types."""
    pairs = list(pairs)
    causes = group_spans((pair.types, pair.cause.spans) for pair in pairs)
    effects = group_spans((pair.types, pair.effect.spans) for pair in pairs)
    return [
        TokenPair(TokenEvent(types[0], causes[types]), TokenEvent(types[1], effects[types]))
        for types in causes
    ]
