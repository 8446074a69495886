"""Text to values: JSON Lines, Python-literal lines, a JSON array, or indented JSON objects."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from typing import Any, TextIO

from ece_bench.data.files import Source, checked, read_rest, source_name
from ece_bench.data.problems import RecordError, short_repr
from ece_bench.errors import InputError

MAX_RECORD_CHARACTERS = 2_000_000
MAX_NESTING = 100
_TOO_LONG = f"the record is over the limit of {MAX_RECORD_CHARACTERS:,} characters."
_TOO_DEEP = f"the record is nested beyond the limit of {MAX_NESTING} levels."

# An array of objects, an empty array, or an opening bracket on a line of its own.
_OPENS_DOCUMENT = re.compile(r'\s*+(\[\s*+\{\s*+("|$)|(\[ *+\]?|\{)[^\S\n]*+$)', re.MULTILINE)
_OPENS_RECORD = re.compile(r"""\s*\{\s*u?["']""")
_BETWEEN_RECORDS = re.compile(r"[\s,]*")
_PYTHON_STRING = re.compile(r"\{\s*u?'")


def _object(items: list[tuple[str, Any]]) -> dict[str, Any]:
    """json would keep the last of two values, and silently lose the other."""
    value = dict(items)
    if len(value) < len(items):
        for key, item in items:
            if item is not value[key] and item != value[key]:
                raise RecordError(
                    f"the key {short_repr(key)} is given twice, with different values."
                )
    return value


# Not strict: a tab typed into a text is a tab.
_JSON = json.JSONDecoder(strict=False, object_pairs_hook=_object)


def opens_document(line: str) -> bool:
    """Whether a file with this first line is JSON that is not laid out one record a line."""
    return bool(_OPENS_DOCUMENT.match(line))


def opens_records(line: str) -> bool:
    """Whether a file with this first line holds records, as opposed to plain text."""
    return opens_document(line) or bool(_OPENS_RECORD.match(line))


def numbered_lines(stream: TextIO, path: Source) -> Iterator[tuple[int, str]]:
    """The lines that are not blank. A JSON document comes whole, as one."""
    number, first = 0, True
    while line := stream.readline(MAX_RECORD_CHARACTERS + 1):
        number += 1
        too_long = len(line) > MAX_RECORD_CHARACTERS and not line.endswith("\n")
        line = checked(line, path)
        if first and line.strip() and opens_document(line):
            yield number, line + read_rest(stream, path)
        elif too_long:
            raise InputError(f"{source_name(path)}, line {number}: {_TOO_LONG}")
        elif line.strip():
            first = False
            yield number, line.removesuffix("\n")


def parse_line(line: str) -> Any:
    line = line.strip().removesuffix(",")
    try:
        value = _JSON.decode(line)
    except RecursionError:
        raise RecordError(_TOO_DEEP) from None
    except ValueError as error:
        value = _parse_literal(line, error)
    _check_nesting(value, line)
    return value


def _parse_literal(line: str, json_error: ValueError) -> Any:
    """The authors' code writes its predictions with `str`. They are parsed, never evaluated."""
    if not line.startswith("{"):
        raise RecordError(f"expected a JSON object, one a line, but found {short_repr(line)}.")
    if not _PYTHON_STRING.match(line):
        raise RecordError(_json_message(json_error))
    try:
        with warnings.catch_warnings(action="ignore"):  # Unknown backslash escapes warn.
            return ast.literal_eval(line)
    except (SyntaxError, ValueError, TypeError, OverflowError, MemoryError, RecursionError):
        raise RecordError(
            "neither JSON nor a plain Python literal: truncated, too deeply nested, or code."
        ) from None


def _json_message(error: ValueError) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return "not valid JSON: a number has too many digits."
    if error.msg.startswith("Unterminated") or not error.doc[error.pos :].strip():
        return "the JSON ends too early; is the file truncated?"
    return f"not valid JSON at column {error.colno}: {error.msg.removesuffix(' at')}."


def _check_nesting(value: Any, source: str) -> None:
    if source.count("[") + source.count("{") + source.count("(") <= MAX_NESTING:
        return
    level = [value]
    for _ in range(MAX_NESTING):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list | tuple)
        ]
    if level:
        raise RecordError(_TOO_DEEP)


def parse_document(text: str, line: int, path: Source) -> Iterator[tuple[int, Any]]:
    """The records of a document that starts on `line`, each with the line on which it starts."""
    first_line, counted = line, 0
    in_array = text.lstrip().startswith("[")
    position = text.index("[") + 1 if in_array else 0
    try:
        while gap := _BETWEEN_RECORDS.match(text, position):
            start = gap.end()
            line, counted = line + text.count("\n", counted, start), start
            if in_array and text.startswith("]", start):
                if text[start + 1 :].strip():
                    raise RecordError("something follows the end of the JSON array.")
                return
            if start == len(text) and not in_array:
                return
            value, position = _JSON.raw_decode(text, start)
            if position - start > MAX_RECORD_CHARACTERS:
                raise RecordError(_TOO_LONG)
            if isinstance(value, dict | list):
                _check_nesting(value, text[start:position])
            yield line, value
    except RecursionError:
        message = _TOO_DEEP
    except RecordError as error:
        message = str(error)
    except ValueError as error:
        message = _json_message(error)
        if isinstance(error, json.JSONDecodeError):
            line = first_line + error.lineno - 1
    raise InputError(f"{source_name(path)}, line {line}: {message}")
