"""The native format: `pairs`, each with a `cause` and an `effect`, and optional offsets."""

from collections.abc import Iterable
from typing import Any

from ece_bench.data.formats.fields import (
    Record,
    as_integer,
    as_name,
    as_number,
    as_objects,
    as_string,
    is_empty,
    refuse_unread_sides,
)
from ece_bench.data.formats.link_labels import RELATION_KEYS, denies, is_negated, labels_under
from ece_bench.data.problems import RecordError, short_repr
from ece_bench.schema import UNTYPED, Argument, CausalPair, Event

# A side may be a plain string, with its type and offsets in keys such as `cause_type`.
SIDE_DETAILS = ("type", "start", "end")
PAIR_KEYS = frozenset(
    side + detail for side in ("cause", "effect") for detail in ("", "_type", "_start", "_end")
)
_EVENT_KEYS = ("type", "id", "score")
# A model's `label` may be the number of a class, where 0 denies nothing.
_DENYING_KEYS = tuple(key for key in RELATION_KEYS if key != "label")


def parse_pairs(record: Record) -> tuple[CausalPair, ...]:
    """Return the pairs of a native record."""
    pairs = as_objects(record["pairs"], "pairs")
    for pair in (pair for pair in pairs if len(pair) > 2):
        if is_negated(pair) or any(map(denies, labels_under(pair, _DENYING_KEYS))):
            raise RecordError("a pair is marked as negated or not causal. Leave it out of 'pairs'.")
    return tuple(map(parse_pair, pairs))


def parse_pair(pair: Record) -> CausalPair:
    """Parse an object with a `cause` and an `effect`, each an event or a plain string."""
    cause, effect = _event(pair, "cause"), _event(pair, "effect")
    if len(pair) > 2:
        refuse_unread_sides(pair, PAIR_KEYS, "Arguments go in the event's list of 'arguments'.")
    return CausalPair(cause, effect, as_number(pair.get("score"), "score"))


def _event(pair: Record, side: str) -> Event:
    event = pair.get(side)
    if not isinstance(event, dict):
        if is_empty(event):
            raise RecordError(f"a pair has no {side!r}. Give both sides, or neither.")
        event = {key: pair.get(f"{side}_{key}") for key in SIDE_DETAILS}
        event["text"] = as_string(pair[side], side)
    if "arguments" in event:
        arguments = as_objects(event["arguments"], "arguments")
    elif "text" in event:
        arguments = [{"role": UNTYPED.roles[0], **event}]
    else:
        arguments = []
        for key in (key for key in event if key not in _EVENT_KEYS and not is_empty(event[key])):
            raise RecordError(f"the {side} has the key {short_repr(key)}, but no 'arguments'.")
    is_untyped = "text" in event and is_empty(event.get("type"))
    name = UNTYPED.types[0] if is_untyped else as_name(event.get("type"), "type")
    return Event(name, tuple(map(_argument, arguments)))


def _argument(argument: Record) -> Argument:
    """Spaces at the ends of an argument are not part of it."""
    role = as_name(argument.get("role"), "role")
    if is_empty(argument.get("text")):
        raise RecordError(f"an argument with the role {short_repr(role)} has no 'text'.")
    text = as_string(argument["text"], "text")
    start, end = as_integer(argument.get("start"), "start"), as_integer(argument.get("end"), "end")
    if start is None and end is None:
        return Argument(role, text.strip())
    start = (end or 0) - len(text) if start is None else start
    end = start + len(text) if end is None else end
    leading, trailing = len(text) - len(text.lstrip()), len(text) - len(text.rstrip())
    return Argument(role, text.strip(), start + leading, end - trailing)


def to_record(id: str, pairs: Iterable[CausalPair], text: str | None = None) -> dict[str, Any]:
    """Return a native record, ready for `json.dumps`. Keys whose value is None are left out."""

    def place(argument: Argument) -> dict[str, Any]:
        return _drop_none(text=argument.text, start=argument.start, end=argument.end)

    def event(event: Event) -> dict[str, Any]:
        arguments = [{"role": a.role} | place(a) for a in event.arguments]
        trigger = event.trigger and place(event.trigger)
        return _drop_none(type=event.type, arguments=arguments, trigger=trigger)

    items = [_drop_none(score=p.score, cause=event(p.cause), effect=event(p.effect)) for p in pairs]
    return _drop_none(id=id, text=text, pairs=items)


def _drop_none(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}
