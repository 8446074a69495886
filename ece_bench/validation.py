"""What can be wrong with the pairs that a model returns, for the runner and the contract alike."""

from collections.abc import Iterable, Iterator
from numbers import Integral
from typing import Any

from ece_bench.schema import Argument, CausalPair, Event, Labels


def is_pair_list(value: Any) -> bool:
    """Whether `value` is a list of CausalPair, made of Event and Argument."""
    return _is_list_of(value, CausalPair) and all(
        isinstance(event, Event) and _is_list_of(event.arguments, Argument)
        for pair in value
        for event in pair.events
    )


def arguments_of(pairs: Iterable[CausalPair]) -> Iterator[Argument]:
    return (argument for pair in pairs for event in pair.events for argument in event.arguments)


def unknown_labels(pairs: Iterable[CausalPair], known: Labels) -> Iterator[str]:
    for event in (event for pair in pairs for event in pair.events):
        if event.type not in known.types:
            yield f"event type {event.type!r}"
        yield from (f"role {a.role!r}" for a in event.arguments if a.role not in known.roles)


def offset_problem(arguments: Iterable[Argument], text: str) -> str | None:
    """About the first argument that is not the slice of `text` that its offsets give."""
    for a in arguments:
        if not (isinstance(a.start, Integral) and isinstance(a.end, Integral)):
            return f"{a.text!r} has no whole-number start and end"
        if not 0 <= a.start < a.end <= len(text):
            return f"{a.text!r} is placed at [{a.start}:{a.end}], which is no span of it"
        if (there := text[a.start : a.end]) != a.text:
            return f"{a.text!r} is placed at [{a.start}:{a.end}], where the text has {there!r}"
    return None


def _is_list_of(value: object, kind: type) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(item, kind) for item in value)
