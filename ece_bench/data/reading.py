"""Files of examples, of predictions and of bare texts."""

import gc
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from ece_bench.data.files import Source, open_text, source_name
from ece_bench.data.formats import layouts, syntax
from ece_bench.data.language import first_occurrence
from ece_bench.data.problems import Problem, RecordError, refuse_fatal, short_repr
from ece_bench.data.spelling import Spellings
from ece_bench.errors import InputError
from ece_bench.schema import Argument, CausalPair, Event, Example, Text

# A file in which this many records fail before one is read has the wrong layout.
_GIVE_UP_AFTER = 20

Finder = Callable[[str, str], int]


@dataclass(frozen=True, slots=True)
class SourceRecord:
    """An example and where it was read."""

    file: str
    line: int
    example: Example


@contextmanager
def collector_paused() -> Iterator[None]:
    """Examples hold no cycles, and searching them for some doubles the time to read a big file."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@collector_paused()
def read_rows(
    path: str | Path, problems: list[Problem], *, need_text: bool = True
) -> list[SourceRecord]:
    """The sound records of a file, with offsets as given. The others are added to `problems`."""
    file = str(path)
    rows: list[SourceRecord] = []
    found: list[Problem] = []
    first_lines: dict[str, int] = {}
    for line, value in _values(path):
        try:
            example = _example(value, need_text)
        except RecordError as error:
            found.append(Problem(file, line, str(error)))
            if not rows and len(found) == _GIVE_UP_AFTER:
                break
            continue
        if example.id in first_lines:
            message = (
                f"the id {short_repr(example.id)} is repeated from line {first_lines[example.id]}."
            )
            found.append(Problem(file, line, message))
        first_lines.setdefault(example.id, line)
        rows.append(SourceRecord(file, line, example))
    if not rows:
        raise InputError(str(found[0]) if found else f"{file}: the file is empty.")
    problems += found
    return rows


def _values(path: Source) -> Iterator[tuple[int, Any]]:
    with open_text(path) as stream:
        yield from _parse(syntax.numbered_lines(stream, path), path)


def _parse(lines: Iterator[tuple[int, str]], path: Source) -> Iterator[tuple[int, Any]]:
    """Each record's line and value. A line that cannot be parsed has its error as its value."""
    for index, (number, line) in enumerate(lines):
        if index == 0 and syntax.opens_document(line):
            yield from syntax.parse_document(line, number, path)
            continue
        try:
            yield number, syntax.parse_line(line)
        except RecordError as error:
            yield number, error


def _record(value: Any) -> dict[Any, Any]:
    if isinstance(value, RecordError):
        raise value
    return layouts.as_object(value, "a record")


def _example(value: Any, need_text: bool) -> Example:
    record = _record(value)
    pairs, id = layouts.parse_pairs(record), layouts.parse_id(record)
    if id is None:
        raise RecordError("the record has no 'id' (or 'text_id').")
    text = layouts.parse_text(record) if need_text else ""
    if text is None:
        raise RecordError("the record has no 'text'; only predictions may leave it out.")
    return Example(id, text, pairs)


def with_offsets(
    row: SourceRecord, problems: list[Problem], find: Finder = first_occurrence
) -> SourceRecord:
    """The row with given offsets checked and missing ones found."""
    text = row.example.text
    messages: dict[str, bool] = {}

    def placed(a: Argument) -> Argument:
        if a.start is None or a.end is None:
            start = find(a.text, text)
            if start >= 0:
                return Argument(a.role, a.text, start, start + len(a.text))
        elif a.start >= 0 and a.end == a.start + len(a.text) and text.startswith(a.text, a.start):
            return a
        name = f"the argument {short_repr(a.text)}"
        if a.text not in text:
            messages[f"{name} is not in its text."] = True
        elif a.start is None:
            messages[f"{name} occurs only inside a longer word; give offsets to learn it."] = False
        else:
            there = short_repr(text[a.start : a.end])
            messages[f"{name} disagrees with its offsets: {a.start}:{a.end} is {there}."] = True
        return Argument(a.role, a.text)

    def event(event: Event) -> Event:
        return Event(event.type, tuple(map(placed, event.arguments)))

    pairs = tuple(CausalPair(event(pair.cause), event(pair.effect)) for pair in row.example.pairs)
    problems += [Problem(row.file, row.line, *message) for message in messages.items()]
    return SourceRecord(row.file, row.line, Example(row.example.id, text, pairs))


def misspelt_labels(rows: Iterable[SourceRecord]) -> list[Problem]:
    spellings = Spellings()
    return [
        Problem(row.file, row.line, message)
        for row in rows
        for message in spellings.clashes(row.example.pairs)
    ]


@collector_paused()
def read_examples(path: str | Path, find: Finder = first_occurrence) -> list[Example]:
    """One file of gold, in its order. Scoring is by string, so a wrong offset is only dropped."""
    problems: list[Problem] = []
    rows = read_rows(path, problems)
    refuse_fatal(problems + misspelt_labels(rows))
    return [with_offsets(row, [], find).example for row in rows]


def read_predictions(path: str | Path) -> dict[str, tuple[CausalPair, ...]]:
    """Each id's pairs, in the file's order and with the offsets that it gives."""
    problems: list[Problem] = []
    rows = read_rows(path, problems, need_text=False)
    refuse_fatal(problems)
    return {row.example.id: row.example.pairs for row in rows}


def stream_texts(path: Source) -> Iterator[Text]:
    """Plain text, one a line, or records with a `text`. Without an id, texts count from 1."""
    with open_text(path) as stream:
        lines = syntax.numbered_lines(stream, path)
        first = next(lines, None)
        if first is None:
            raise InputError(f"{source_name(path)}: there is no text to read.")
        lines = chain([first], lines)
        if not syntax.opens_records(first[1]):
            yield from (Text(str(count), line) for count, (_, line) in enumerate(lines, 1))
            return
        for count, (number, value) in enumerate(_parse(lines, path), 1):
            try:
                record = _record(value)
                id, text = layouts.parse_id(record), layouts.parse_text(record)
                if text is None:
                    raise RecordError(f"the record has no 'text', only {short_repr(list(record))}.")
            except RecordError as error:
                raise InputError(f"{source_name(path)}, line {number}: {error}") from None
            yield Text(id or str(count), text)
