"""The native format: `pairs`, each with a `cause` and an `effect`, and optional offsets."""

from collections.abc import Iterable
from typing import Any

from ece_bench.data.formats.fields import (
    Record,
    as_integer,
    as_name,
    as_number,
    as_object,
    as_objects,
    as_string,
)
from ece_bench.data.problems import RecordError, short_repr
from ece_bench.schema import Argument, CausalPair, Event


def parse_pairs(record: Record) -> tuple[CausalPair, ...]:
    """Return the pairs of a native record."""
    return tuple(
        CausalPair(_event(p, "cause"), _event(p, "effect"), as_number(p.get("score"), "score"))
        for p in as_objects(record["pairs"], "pairs")
    )


def _event(pair: Record, side: str) -> Event:
    if side not in pair:
        raise RecordError(f"a pair has no {side!r}; its keys are {short_repr(list(pair))}.")
    event = as_object(pair[side], repr(side))
    arguments = tuple(map(_argument, as_objects(event.get("arguments"), "arguments")))
    return Event(as_name(event.get("type"), "type"), arguments)


def _argument(argument: Record) -> Argument:
    role = as_name(argument.get("role"), "role")
    if argument.get("text") in (None, ""):
        raise RecordError(f"an argument with the role {short_repr(role)} has no 'text'.")
    text = as_string(argument["text"], "text")
    start, end = as_integer(argument.get("start"), "start"), as_integer(argument.get("end"), "end")
    if start is not None and end is None:
        end = start + len(text)
    elif start is None and end is not None:
        start = end - len(text)
    return Argument(role, text, start, end)


def to_record(id: str, pairs: Iterable[CausalPair], text: str | None = None) -> dict[str, Any]:
    """Return a native record, ready for `json.dumps`. Keys whose value is None are left out."""

    def event(event: Event) -> dict[str, Any]:
        arguments = [
            _drop_none(role=a.role, text=a.text, start=a.start, end=a.end) for a in event.arguments
        ]
        return {"type": event.type, "arguments": arguments}

    items = [_drop_none(score=p.score, cause=event(p.cause), effect=event(p.effect)) for p in pairs]
    return _drop_none(id=id, text=text, pairs=items)


def _drop_none(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}
