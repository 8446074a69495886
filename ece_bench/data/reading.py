"""Reading one file of examples, predictions or unlabelled texts."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ece_bench.data.checks import Finder, misspelt_labels, with_offsets
from ece_bench.data.files import Source, source_name
from ece_bench.data.formats import parse_id, parse_pairs, parse_text
from ece_bench.data.formats.fields import Record, as_object
from ece_bench.data.formats.json_records import read_values
from ece_bench.data.language import first_occurrence
from ece_bench.data.problems import (
    Problem,
    RecordError,
    SourceRecord,
    raise_first_error,
    short_repr,
)
from ece_bench.errors import InputError
from ece_bench.schema import CausalPair, Example, Text

# If this many records fail before one is read, the file is in the wrong format.
_GIVE_UP_AFTER = 20


@contextmanager
def gc_paused() -> Iterator[None]:
    """Pause garbage collection, which doubles the time to read a big file and finds no cycle."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@gc_paused()
def read_records(
    path: str | Path, problems: list[Problem], *, need_text: bool = True
) -> list[SourceRecord]:
    """Return a file's valid records, with offsets as given, and add the rest to `problems`."""
    file = str(path)
    records: list[SourceRecord] = []
    errors: list[Problem] = []
    first_lines: dict[str, int] = {}
    for line, value in read_values(path):
        try:
            example = _example(_as_record(value), need_text)
        except RecordError as error:
            errors.append(Problem(file, line, str(error)))
            if not records and len(errors) == _GIVE_UP_AFTER:
                break
            continue
        if first := first_lines.get(example.id):
            message = f"the id {short_repr(example.id)} is repeated from line {first}."
            errors.append(Problem(file, line, message))
        first_lines.setdefault(example.id, line)
        records.append(SourceRecord(file, line, example))
    if not records:
        raise InputError(str(errors[0]) if errors else f"{file}: the file is empty.")
    problems += errors
    return records


@gc_paused()
def read_examples(path: str | Path, find: Finder = first_occurrence) -> list[Example]:
    """Read a gold file, in file order. Wrong offsets are dropped, since scoring ignores them."""
    problems: list[Problem] = []
    records = read_records(path, problems)
    raise_first_error(problems + misspelt_labels(records))
    return [with_offsets(record, [], find).example for record in records]


def read_predictions(path: str | Path) -> dict[str, tuple[CausalPair, ...]]:
    """Read a prediction file as a map from id to pairs, with order and offsets as given."""
    problems: list[Problem] = []
    records = read_records(path, problems, need_text=False)
    raise_first_error(problems)
    return {record.example.id: record.example.pairs for record in records}


def stream_texts(path: Source) -> Iterator[Text]:
    """Yield each line of plain text, or each record's `text`. Missing ids count from 1."""
    count = 0
    for count, (line, value) in enumerate(read_values(path, allow_plain_text=True), 1):
        try:
            record = _as_record(value)
            id, text = parse_id(record), parse_text(record)
            if text is None:
                raise RecordError(f"the record has no 'text', only {short_repr(list(record))}.")
        except RecordError as error:
            raise InputError(f"{source_name(path)}, line {line}: {error}") from None
        yield Text(id or str(count), text)
    if not count:
        raise InputError(f"{source_name(path)}: there is no text to read.")


def _as_record(value: Any) -> Record:
    if isinstance(value, RecordError):
        raise value
    return as_object(value, "a record")


def _example(record: Record, need_text: bool) -> Example:
    pairs, id = parse_pairs(record), parse_id(record)
    if id is None:
        raise RecordError("the record has no 'id' (or 'text_id').")
    text = parse_text(record) if need_text else ""
    if text is None:
        raise RecordError("the record has no 'text'; only predictions may leave it out.")
    return Example(id, text, pairs)
