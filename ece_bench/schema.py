"""The data types that all modules share. Offsets count code points, end exclusive."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, Self

# "zh" stands for text written without spaces, "en" for text with them.
Language = Literal["zh", "en"]
# The metrics that can select a dataset's models and lead its tables.
MainMetric = Literal["ece", "pair"]
# Indices into a pair's `events`.
CAUSE, EFFECT = SIDES = (0, 1)


@dataclass(frozen=True, slots=True)
class Text:
    """A model's input: a `text` and its `id`, with no labels."""

    id: str
    text: str


@dataclass(frozen=True, slots=True)
class Argument:
    """A participant in an event: its `role`, and its `text`, found at `[start:end]` of the source.

    The offsets are None if they are unknown, or if the source was cut before the argument's end.
    """

    role: str
    text: str
    start: int | None = None
    end: int | None = None

    def within(self, start: int, end: int) -> Self:
        """Return a copy with offsets relative to the slice `[start:end]`, or none if it is outside.

        A negative `start` moves the offsets forward, from a slice to the whole text.
        """
        if self.start is None or self.end is None or self.start < start or self.end > end:
            return replace(self, start=None, end=None)
        return replace(self, start=self.start - start, end=self.end - start)


@dataclass(frozen=True, slots=True)
class Event:
    """An event `type` and its `arguments`, of which there may be none.

    `trigger` is the word that a model took as the sign of the type, if it names one. It has the
    role "trigger", and is evidence only: it is not scored.
    """

    type: str
    arguments: tuple[Argument, ...] = ()
    trigger: Argument | None = None

    def within(self, start: int, end: int) -> Self:
        """Apply `Argument.within` to every argument, and to the trigger."""
        arguments = tuple(a.within(start, end) for a in self.arguments)
        trigger = self.trigger and self.trigger.within(start, end)
        return replace(self, arguments=arguments, trigger=trigger)


@dataclass(frozen=True, slots=True)
class CausalPair:
    """A `cause` event and its `effect`. `score` is a model's confidence, if it gives one."""

    cause: Event
    effect: Event
    score: float | None = None

    @property
    def events(self) -> tuple[Event, Event]:
        """The cause and the effect."""
        return self.cause, self.effect

    @property
    def types(self) -> tuple[str, str]:
        """The cause's type and the effect's type."""
        return self.cause.type, self.effect.type

    @property
    def argument_strings(self) -> frozenset[tuple[int, str, str]]:
        """The (side, role, text) of each argument, which identify a pair of given types."""
        return frozenset(
            (side, argument.role, argument.text)
            for side, event in enumerate(self.events)
            for argument in event.arguments
        )

    def within(self, start: int, end: int) -> Self:
        """Apply `Argument.within` to the arguments of both events."""
        return replace(
            self, cause=self.cause.within(start, end), effect=self.effect.within(start, end)
        )


@dataclass(frozen=True, slots=True)
class Example:
    """A `text`, its `id`, and its causal `pairs`, gold or predicted."""

    id: str
    text: str
    pairs: tuple[CausalPair, ...] = ()

    def unlabelled(self) -> Text:
        """Return the id and text without the pairs."""
        return Text(self.id, self.text)


@dataclass(frozen=True, slots=True)
class Labels:
    """The event `types` and `roles` that a model may predict, and `english` names for types."""

    types: tuple[str, ...]
    roles: tuple[str, ...]
    english: Mapping[str, str] = field(default_factory=dict, hash=False)

    @classmethod
    def seen_in(cls, examples: Iterable[Example]) -> Self:
        """Return the types and roles that occur in `examples`, sorted."""
        events = [event for example in examples for pair in example.pairs for event in pair.events]
        return cls(
            types=tuple(sorted({event.type for event in events})),
            roles=tuple(sorted({a.role for event in events for a in event.arguments})),
        )


# The labels of data that marks only the spans of causes and effects.
UNTYPED = Labels(("event",), ("span",))


def span_event(text: str, start: int, end: int) -> Event:
    """Return the untyped event at `[start:end]` of `text`, less any spaces at its ends."""
    string = text[start:end].strip()
    start = text.index(string, start)
    return Event(
        UNTYPED.types[0], (Argument(UNTYPED.roles[0], string, start, start + len(string)),)
    )


def in_stored_order(pairs: Iterable[CausalPair]) -> list[CausalPair]:
    """Sort pairs by descending score, and their arguments by position.

    The released scorer depends on both orders.
    """

    def ordered(event: Event) -> Event:
        arguments = sorted(event.arguments, key=lambda a: (a.start or 0, a.end or 0, a.role))
        return Event(event.type, tuple(arguments), event.trigger)

    return [
        CausalPair(ordered(pair.cause), ordered(pair.effect), pair.score)
        for pair in sorted(pairs, key=lambda pair: -(pair.score or 0.0))
    ]


# A pair's types and argument strings.
_Content = tuple[tuple[str, str], frozenset[tuple[int, str, str]]]


def without_repeats(
    pairs: Iterable[CausalPair], overlaps: Iterable[Iterable[CausalPair]]
) -> list[CausalPair]:
    """Merge the `pairs` found in the windows of one text, and return them in stored order.

    Of pairs with the same types and argument strings, the one with the highest score is kept.
    Each item of `overlaps` holds the pairs of windows that overlap. A pair is dropped as a partial
    copy if another in the same item has its types, all its arguments and more.
    """
    partial = {pair for overlap in overlaps for pair in _partial_copies(list(overlap))}
    best: dict[_Content, CausalPair] = {}
    for pair in sorted(pairs, key=lambda pair: (-len(pair.argument_strings), -(pair.score or 0))):
        if pair not in partial:
            best.setdefault((pair.types, pair.argument_strings), pair)
    return in_stored_order(best.values())


def _partial_copies(pairs: list[CausalPair]) -> Iterator[CausalPair]:
    contents = {(pair.types, pair.argument_strings) for pair in pairs}
    # Index by types and by argument, to avoid comparing every pair with every other.
    index: dict[tuple[object, object], set[_Content]] = defaultdict(set)
    for types, arguments in contents:
        for argument in (None, *arguments):
            index[types, argument].add((types, arguments))
    for pair in pairs:
        types, arguments = pair.types, pair.argument_strings
        candidates = min((index[types, argument] for argument in (None, *arguments)), key=len)
        if any(arguments < other for _, other in candidates):
            yield pair
