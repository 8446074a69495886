"""Reading records from JSON Lines, Python-literal lines, a JSON array or indented JSON objects."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from typing import Any, TextIO

from ece_bench.data.files import (
    MAX_RECORD_CHARACTERS,
    TOO_LONG,
    Source,
    check_size,
    clean_text,
    source_name,
)
from ece_bench.data.problems import RecordError, short_repr
from ece_bench.errors import InputError

MAX_NESTING = 100
_TOO_DEEP = f"the record is nested beyond the limit of {MAX_NESTING} levels."

# A document is JSON that is not one record a line. Its first line opens an array of objects, or
# holds only `[`, `[]` or `{`.
opens_document = re.compile(r'\s*+(\[\s*+\{\s*+("|$)|(\[ *+\]?|\{)\s*+$)').match
opens_record = re.compile(r"""\s*\{\s*u?["']""").match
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


def parse_json(text: str, path: Source) -> Any:
    """Parse a file that holds one JSON value."""
    try:
        return _DECODER.decode(text)
    except (RecordError, ValueError, RecursionError) as error:
        line = f", line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(f"{source_name(path)}{line}: {_explain(error)}") from None


def parse_line(line: str) -> Any:
    """Return the value of one line, or a RecordError."""
    try:
        return _parse_line(line)
    except RecordError as error:
        return error.with_traceback(None)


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


def parse_document(text: str, stream: TextIO, line: int, path: Source) -> Iterator[tuple[int, Any]]:
    """Yield the line and value of each record in `text`, which goes on in `stream`.

    Only a few records are held at a time. Any error ends the file.
    """
    in_array = text.lstrip().startswith("[")
    start, end = 0, text.index("[") + 1 if in_array else 0
    read, dropped_columns, has_more, is_closed = len(text), 0, True, False
    try:
        while gap := _SEPARATORS.match(text, end):
            line += text.count("\n", start, gap.end())
            start = end = gap.end()
            if has_more and len(text) - start <= MAX_RECORD_CHARACTERS:
                check_size(path, read)
                block = stream.read(MAX_RECORD_CHARACTERS)
                newline = text.rfind("\n", 0, start)
                dropped_columns = start - newline - 1 + (dropped_columns if newline < 0 else 0)
                text, start, end = clean_text(text[start:] + block, path), 0, 0
                read, has_more = read + len(block), bool(block)
            elif start == len(text) and (is_closed or not in_array):
                return
            elif is_closed:
                raise RecordError("something follows the end of the JSON array.")
            elif in_array and text.startswith("]", start):
                is_closed, end = True, start + 1
            else:
                value, end = _DECODER.raw_decode(text, start)
                if end - start > MAX_RECORD_CHARACTERS:
                    raise RecordError(TOO_LONG)
                _check_nesting(value, text[start:end])
                yield line, value
    except UnicodeError:
        raise
    except (RecordError, ValueError, RecursionError) as error:
        is_cut = False
        if isinstance(error, json.JSONDecodeError):
            is_past_limit = error.pos - start > MAX_RECORD_CHARACTERS - len("\\ud83d\\ude00")
            is_cut = has_more and (is_past_limit or error.msg.startswith("Unterminated"))
            line += 0 if is_cut else text.count("\n", start, error.pos)
            error.colno += dropped_columns if error.lineno == 1 else 0
        cause = TOO_LONG if is_cut else _explain(error)
        raise InputError(f"{source_name(path)}, line {line}: {cause}") from None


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
