"""What every part of the benchmark exchanges. Offsets count code points, end exclusive."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, Self

# "zh" stands for text written without spaces, "en" for text with them.
Language = Literal["zh", "en"]
# Places in a pair's `events`.
CAUSE, EFFECT = SIDES = (0, 1)


@dataclass(frozen=True, slots=True)
class Text:
    id: str
    text: str


@dataclass(frozen=True, slots=True)
class Argument:
    """Offsets are None when the text is unknown, or was cut before the argument."""

    role: str
    text: str
    start: int | None = None
    end: int | None = None

    def within(self, start: int, end: int) -> Self:
        """This argument in the slice `[start:end]` of its text; a negative start shifts it on."""
        if self.start is None or self.end is None or self.start < start or self.end > end:
            return replace(self, start=None, end=None)
        return replace(self, start=self.start - start, end=self.end - start)


@dataclass(frozen=True, slots=True)
class Event:
    type: str
    arguments: tuple[Argument, ...] = ()

    def within(self, start: int, end: int) -> Self:
        return replace(self, arguments=tuple(a.within(start, end) for a in self.arguments))


@dataclass(frozen=True, slots=True)
class CausalPair:
    cause: Event
    effect: Event
    score: float | None = None

    @property
    def events(self) -> tuple[Event, Event]:
        return self.cause, self.effect

    @property
    def types(self) -> tuple[str, str]:
        return self.cause.type, self.effect.type

    @property
    def argument_strings(self) -> frozenset[tuple[int, str, str]]:
        """Side, role and text: what tells two pairs of the same types apart."""
        return frozenset(
            (side, argument.role, argument.text)
            for side, event in enumerate(self.events)
            for argument in event.arguments
        )

    def within(self, start: int, end: int) -> Self:
        return replace(
            self, cause=self.cause.within(start, end), effect=self.effect.within(start, end)
        )


@dataclass(frozen=True, slots=True)
class Example:
    id: str
    text: str
    pairs: tuple[CausalPair, ...] = ()

    def unlabelled(self) -> Text:
        return Text(self.id, self.text)


@dataclass(frozen=True, slots=True)
class Labels:
    """The event types and roles that a model may emit, and optional English names for types."""

    types: tuple[str, ...]
    roles: tuple[str, ...]
    english: Mapping[str, str] = field(default_factory=dict, hash=False)

    @classmethod
    def seen_in(cls, examples: Iterable[Example]) -> Self:
        events = [event for example in examples for pair in example.pairs for event in pair.events]
        return cls(
            types=tuple(sorted({event.type for event in events})),
            roles=tuple(sorted({a.role for event in events for a in event.arguments})),
        )


def in_stored_order(pairs: Iterable[CausalPair]) -> list[CausalPair]:
    """Pairs by falling confidence, with arguments in text order: the released scorer is sensitive
    to both."""

    def ordered(event: Event) -> Event:
        arguments = sorted(event.arguments, key=lambda a: (a.start or 0, a.end or 0, a.role))
        return Event(event.type, tuple(arguments))

    return [
        CausalPair(ordered(pair.cause), ordered(pair.effect), pair.score)
        for pair in sorted(pairs, key=lambda pair: -(pair.score or 0.0))
    ]
