"""Reading records from JSON Lines, Python-literal lines, a JSON array or indented JSON objects."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from typing import Any

from ece_bench.data.files import Source, clean_text, open_text, read_rest, source_name
from ece_bench.data.problems import RecordError, short_repr
from ece_bench.errors import InputError

MAX_RECORD_CHARACTERS = 2_000_000
MAX_NESTING = 100
_TOO_LONG = f"the record is over the limit of {MAX_RECORD_CHARACTERS:,} characters."
_TOO_DEEP = f"the record is nested beyond the limit of {MAX_NESTING} levels."

# A document is JSON that is not one record a line. Its first line opens an array of objects, or
# holds only `[`, `[]` or `{`.
_OPENS_DOCUMENT = re.compile(r'\s*+(\[\s*+\{\s*+("|$)|(\[ *+\]?|\{)\s*+$)')
_OPENS_RECORD = re.compile(r"""\s*\{\s*u?["']""")
_OPENS_PYTHON_DICT = re.compile(r"\{\s*u?'")
_SEPARATORS = re.compile(r"[\s,]*")


def _refuse_conflicting_keys(items: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(items)
    if len(value) < len(items):
        for key, item in items:
            if item is not value[key] and item != value[key]:
                raise RecordError(
                    f"the key {short_repr(key)} is given twice, with different values."
                )
    return value


# strict=False allows a raw tab inside a string.
_DECODER = json.JSONDecoder(strict=False, object_pairs_hook=_refuse_conflicting_keys)


def read_values(path: Source, *, allow_plain_text: bool = False) -> Iterator[tuple[int, Any]]:
    """Yield each record's line number and value. The first non-blank line decides the syntax.

    A line that cannot be parsed yields a RecordError as its value, so that reading can go on.
    With `allow_plain_text`, a file that does not open like JSON yields `{"text": line}`.
    """
    is_plain_text: bool | None = None
    with open_text(path) as stream:
        lines = iter(lambda: stream.readline(MAX_RECORD_CHARACTERS + 1), "")
        for number, raw in enumerate(lines, 1):
            line = clean_text(raw, path)
            if is_plain_text is None and _OPENS_DOCUMENT.match(line):
                yield from _parse_document(line + read_rest(stream, path), number, path)
                return
            if len(raw.removesuffix("\n")) > MAX_RECORD_CHARACTERS:
                raise InputError(f"{source_name(path)}, line {number}: {_TOO_LONG}")
            if not line.strip():
                continue
            if is_plain_text is None:
                is_plain_text = allow_plain_text and not _OPENS_RECORD.match(line)
            try:
                value = {"text": line.removesuffix("\n")} if is_plain_text else _parse_line(line)
            except RecordError as error:
                yield number, error
            else:
                yield number, value


def parse_json(text: str, path: Source) -> Any:
    """Parse a file that holds one JSON value."""
    try:
        return _DECODER.decode(text)
    except (RecordError, ValueError, RecursionError) as error:
        line = f", line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(f"{source_name(path)}{line}: {_explain(error)}") from None


def _parse_line(line: str) -> Any:
    line = line.strip().removesuffix(",")
    try:
        value = _DECODER.decode(line)
    except (ValueError, RecursionError) as error:
        if isinstance(error, ValueError) and not line.startswith("{"):
            found = short_repr(line)
            raise RecordError(f"expected a JSON object, one a line, but found {found}.") from None
        if not _OPENS_PYTHON_DICT.match(line):
            raise RecordError(_explain(error)) from None
        value = _parse_python_dict(line)
    _check_nesting(value, line)
    return value


def _parse_python_dict(line: str) -> Any:
    """Parse, without evaluating, a prediction that the authors' code wrote with `str`."""
    try:
        with warnings.catch_warnings(action="ignore"):  # Unknown backslash escapes warn.
            return ast.literal_eval(line)
    except (SyntaxError, ValueError, TypeError, OverflowError, MemoryError, RecursionError):
        raise RecordError(
            "neither JSON nor a plain Python literal: truncated, too deeply nested, or code."
        ) from None


def _parse_document(text: str, first_line: int, path: Source) -> Iterator[tuple[int, Any]]:
    """Decode one record at a time, so that each has a line number. Any error ends the file."""
    in_array = text.lstrip().startswith("[")
    line, start, end = first_line, 0, text.index("[") + 1 if in_array else 0
    try:
        while gap := _SEPARATORS.match(text, end):
            line += text.count("\n", start, gap.end())
            start = gap.end()
            if text.startswith("]", start) if in_array else start == len(text):
                break
            value, end = _DECODER.raw_decode(text, start)
            if end - start > MAX_RECORD_CHARACTERS:
                raise RecordError(_TOO_LONG)
            _check_nesting(value, text[start:end])
            yield line, value
        if text[start + 1 :].strip():
            raise RecordError("something follows the end of the JSON array.")
    except (RecordError, ValueError, RecursionError) as error:
        if isinstance(error, json.JSONDecodeError):
            line = first_line + error.lineno - 1
        raise InputError(f"{source_name(path)}, line {line}: {_explain(error)}") from None


def _explain(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        if error.msg.startswith("Unterminated") or not error.doc[error.pos :].strip():
            return "the JSON ends too early; is the file truncated?"
        return f"not valid JSON at column {error.colno}: {error.msg.removesuffix(' at')}."
    if isinstance(error, ValueError):
        return "not valid JSON: a number has too many digits."
    return _TOO_DEEP if isinstance(error, RecursionError) else str(error)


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
