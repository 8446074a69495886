"""Texts and causal pairs as networks see them: token positions and label numbers."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

Key = TypeVar("Key", bound=Hashable)


class Span(NamedTuple):
    """An argument, from its first to its last token inclusive."""

    role: int
    first: int
    last: int
    probability: float = 1.0


class TokenEvent(NamedTuple):
    type: int
    spans: tuple[Span, ...] = ()


class TokenPair(NamedTuple):
    cause: TokenEvent
    effect: TokenEvent
    probability: float = 1.0

    @property
    def events(self) -> tuple[TokenEvent, TokenEvent]:
        return self.cause, self.effect

    @property
    def types(self) -> tuple[int, int]:
        return self.cause.type, self.effect.type


@dataclass
class Instance:
    """A text, or one window of a long one. `pairs` is gold, and empty outside training."""

    ids: list[int]
    starts: list[int]
    ends: list[int]
    pairs: tuple[TokenPair, ...] = ()
    # A frozen encoder's states, [tokens, hidden].
    features: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.ids)

    def string(self, span: Span) -> tuple[int, ...]:
        return tuple(self.ids[span.first : span.last + 1])

    def occurrences(self, span: Span) -> Iterator[Span]:
        """Every span with the same tokens, in text order."""
        wanted = self.ids[span.first : span.last + 1]
        for first, token in enumerate(self.ids):
            if token == wanted[0] and self.ids[first : first + len(wanted)] == wanted:
                yield span._replace(first=first, last=first + len(wanted) - 1)


def group_spans(groups: Iterable[tuple[Key, Iterable[Span]]]) -> dict[Key, tuple[Span, ...]]:
    """The distinct spans under each key, in text order."""
    merged: dict[Key, set[Span]] = {}
    for key, spans in groups:
        merged.setdefault(key, set()).update(spans)
    return {
        key: tuple(sorted(spans, key=lambda span: (span.first, span.last, span.role)))
        for key, spans in merged.items()
    }


def one_event_per_type(events: Iterable[TokenEvent]) -> list[TokenEvent]:
    return [TokenEvent(*event) for event in group_spans(events).items()]


def one_pair_per_types(pairs: Iterable[TokenPair]) -> list[TokenPair]:
    """Merges the pairs that have the same cause and effect types."""
    pairs = list(pairs)
    causes = group_spans((pair.types, pair.cause.spans) for pair in pairs)
    effects = group_spans((pair.types, pair.effect.spans) for pair in pairs)
    return [
        TokenPair(TokenEvent(types[0], causes[types]), TokenEvent(types[1], effects[types]))
        for types in causes
    ]
