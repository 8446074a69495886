"""One record, in the native or the CCKS layout, to the schema and back."""

import math
from collections.abc import Iterable
from typing import Any

from ece_bench.data.problems import RecordError, short_repr
from ece_bench.schema import Argument, CausalPair, Event

CCKS_ROLES = ("product", "region", "industry")


def to_record(id: str, pairs: Iterable[CausalPair], text: str | None = None) -> dict[str, Any]:
    """The native record, without the keys whose values are unknown."""

    def event(event: Event) -> dict[str, Any]:
        arguments = [
            _known(role=a.role, text=a.text, start=a.start, end=a.end) for a in event.arguments
        ]
        return {"type": event.type, "arguments": arguments}

    native = [_known(score=p.score, cause=event(p.cause), effect=event(p.effect)) for p in pairs]
    return _known(id=id, text=text, pairs=native)


def _known(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def split_arguments(field: str) -> list[str]:
    """The arguments in one CCKS role field."""
    return [argument for part in field.split(",") if (argument := part.strip())]


def as_object(value: Any, what: str) -> dict[Any, Any]:
    if not isinstance(value, dict):
        raise RecordError(f"{what} must be a JSON object, not {short_repr(value)}.")
    return value


def parse_id(record: dict[Any, Any]) -> str | None:
    keys = ("id", "text_id") if "pairs" in record else ("text_id", "id")
    return next((_name(record[key], key) for key in keys if record.get(key) is not None), None)


def parse_text(record: dict[Any, Any]) -> str | None:
    return None if record.get("text") is None else _string(record["text"], "text")


def parse_pairs(record: dict[Any, Any]) -> tuple[CausalPair, ...]:
    if "pairs" in record:
        pairs = _objects(record["pairs"], "pairs")
        return tuple(
            CausalPair(_native_event(p, "cause"), _native_event(p, "effect"), _score(p))
            for p in pairs
        )
    if "result" in record:
        pairs = _objects(record["result"], "result")
        return tuple(
            CausalPair(_ccks_event(p, "reason_"), _ccks_event(p, "result_"), _score(p))
            for p in pairs
        )
    raise RecordError(
        "the record has neither 'pairs' (native layout) nor 'result' (CCKS layout); "
        f"its keys are {short_repr(list(record))}."
    )


def _native_event(pair: dict[Any, Any], side: str) -> Event:
    if side not in pair:
        raise RecordError(f"a pair has no {side!r}; its keys are {short_repr(list(pair))}.")
    event = as_object(pair[side], repr(side))
    arguments = tuple(map(_native_argument, _objects(event.get("arguments"), "arguments")))
    return Event(_name(event.get("type"), "type"), arguments)


def _native_argument(argument: dict[Any, Any]) -> Argument:
    role = _name(argument.get("role"), "role")
    if argument.get("text") in (None, ""):
        raise RecordError(f"an argument with the role {short_repr(role)} has no 'text'.")
    text = _string(argument["text"], "text")
    start, end = _offset(argument.get("start"), "start"), _offset(argument.get("end"), "end")
    if start is not None and end is None:
        end = start + len(text)
    elif start is None and end is not None:
        start = end - len(text)
    return Argument(role, text, start, end)


def _ccks_event(pair: dict[Any, Any], prefix: str) -> Event:
    """Any key `reason_<role>` or `result_<role>` that holds text is a role."""
    event_type = _name(pair.get(prefix + "type"), prefix + "type")
    arguments = []
    for key in sorted(key for key in pair if isinstance(key, str) and key.startswith(prefix)):
        role, field = _string(key, "role").removeprefix(prefix), pair[key]
        if role in ("type", "") or not field or field != field:  # pandas writes null as NaN.
            continue
        if isinstance(field, list | tuple) and all(isinstance(item, str) for item in field):
            texts = [_name(item, key) for item in field if item.strip()]
        elif isinstance(field, str) or role in CCKS_ROLES:
            texts = split_arguments(_string(field, key))
        else:
            continue
        arguments += [Argument(role, text) for text in texts]
    return Event(event_type, tuple(arguments))


def _objects(value: Any, key: str) -> list[dict[Any, Any]]:
    if value is None:
        return []
    if not isinstance(value, list | tuple):
        raise RecordError(f"{key!r} must be a list, not {short_repr(value)}.")
    return [as_object(item, f"each item of {key!r}") for item in value]


def _string(value: Any, key: str) -> str:
    """Whole numbers count as text, as spreadsheets and pandas turn "7" into 7 or 7.0."""
    if type(value) is str:
        try:
            value.encode()
        except UnicodeEncodeError:
            raise RecordError(f"{key!r} holds half of a surrogate pair.") from None
        return value
    if type(value) is int and value.bit_length() < 1000:
        return str(value)
    if type(value) is float and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    raise RecordError(f"{key!r} must be a string, not {short_repr(value)}.")


def _name(value: Any, key: str) -> str:
    name = "" if value is None else _string(value, key).strip()
    if not name:
        raise RecordError(f"{key!r} is missing or empty.")
    return name


def _number(value: Any, key: str) -> float | None:
    if value is None or value == "" or value != value:
        return None
    try:
        if not isinstance(value, bool) and math.isfinite(float(value)):
            return float(value)
    except (TypeError, ValueError, OverflowError):
        pass
    raise RecordError(f"{key!r} must be a number, not {short_repr(value)}.")


def _score(pair: dict[Any, Any]) -> float | None:
    return _number(pair.get("score"), "score")


def _offset(value: Any, key: str) -> int | None:
    number = _number(value, key)
    if number is not None and not number.is_integer():
        raise RecordError(f"{key!r} must be a whole number, not {short_repr(value)}.")
    return None if number is None else int(number)
