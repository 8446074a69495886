"""Validating the values in a record. `key` names the field in error messages."""

import math
import re
from collections.abc import Container
from typing import Any

from ece_bench.data.problems import RecordError, short_repr

Record = dict[Any, Any]

_SIDE_KEY = re.compile(r"(?i)(cause|effect)(?![\W_]*(id|score|prob\w*|confidence)$)(s?$|[\W\d_])")


def as_object(value: Any, description: str) -> Record:
    """Require a JSON object. An entry that could not be read is its error, which is raised."""
    if isinstance(value, RecordError):
        raise value
    if not isinstance(value, dict):
        raise RecordError(f"{description} must be a JSON object, not {short_repr(value)}.")
    return value


def as_objects(value: Any, key: str) -> list[Record]:
    """Require a list of JSON objects. Null is an empty list."""
    if value is None:
        return []
    if not isinstance(value, list | tuple):
        raise RecordError(f"{key!r} must be a list, not {short_repr(value)}.")
    return [as_object(item, f"each item of {key!r}") for item in value]


def as_string(value: Any, key: str) -> str:
    """Require a string or a whole number, since spreadsheets and pandas turn "7" into 7 or 7.0."""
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


def as_name(value: Any, key: str) -> str:
    """Require a non-empty string, such as an id or a label, and strip the spaces around it."""
    name = "" if value is None else as_string(value, key).strip()
    if not name:
        raise RecordError(f"{key!r} is missing or empty.")
    return name


def as_number(value: Any, key: str) -> float | None:
    """Require a finite number. Null, "" and NaN give None."""
    if value is None or value == "" or value != value:
        return None
    try:
        if not isinstance(value, bool) and math.isfinite(float(value)):
            return float(value)
    except (TypeError, ValueError, OverflowError):
        pass
    raise RecordError(f"{key!r} must be a number, not {short_repr(value)}.")


def as_integer(value: Any, key: str) -> int | None:
    """Require a whole number. Null, "" and NaN give None."""
    number = as_number(value, key)
    if number is not None and not number.is_integer():
        raise RecordError(f"{key!r} must be a whole number, not {short_repr(value)}.")
    return None if number is None else int(number)


def parse_id(record: Record) -> str | None:
    """Return the record's id, if any. Where it has two, its format's own key wins."""
    keys = ("id", "text_id") if "pairs" in record else ("text_id", "id")
    return next((as_name(record[key], key) for key in keys if record.get(key) is not None), None)


def is_empty(value: Any) -> bool:
    """Whether a field holds nothing: null, spaces, an empty list, or NaN, which is pandas' null."""
    return not value.strip() if type(value) is str else value in (None, []) or value != value


def refuse_unread_sides(pair: Record, read: Container[str], advice: str) -> None:
    """Refuse a key, such as `cause_place`, that is about one side of a pair but is not `read`."""
    for key, value in pair.items():
        if key not in read and is_about_a_side(key) and not is_empty(value):
            raise RecordError(f"the key {short_repr(key)} would be ignored. {advice}")


def is_about_a_side(key: Any) -> bool:
    """Whether a key or column names part of a cause or an effect, other than its id or score."""
    return isinstance(key, str) and bool(_SIDE_KEY.match(key))


def as_offsets(span: Record, start_key: str, end_key: str) -> tuple[int, int]:
    """Require a span's start and end."""
    start, end = as_integer(span.get(start_key), start_key), as_integer(span.get(end_key), end_key)
    if start is None or end is None:
        raise RecordError(f"a span has no {start_key!r} or no {end_key!r}.")
    return start, end


def as_names(value: Any, key: str) -> tuple[str, ...]:
    """Require a label or a list of labels. Null is no label."""
    listed = value if isinstance(value, list | tuple) else [value]
    return tuple(as_name(item, key) for item in listed if not is_empty(item))


def as_id(value: Any) -> str:
    """Require the id that one end of a link points to. A missing end gives ""."""
    return "" if value is None else as_string(value, "id").strip()
