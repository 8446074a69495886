"""Validating the values in a record. `key` names the field in error messages."""

import math
from typing import Any

from ece_bench.data.problems import RecordError, short_repr

Record = dict[Any, Any]


def as_object(value: Any, description: str) -> Record:
    """Require a JSON object."""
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
