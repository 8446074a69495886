"""The file formats, one module each, and telling from a file which one it has.

`json_records`, `delimited` and `workbook` cut a file into entries. `native`, `ccks`, `shorthand`,
`doccano` and `label_studio` parse one entry. `brat` does both.
"""

import itertools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ece_bench.data.files import (
    MAX_RECORD_CHARACTERS,
    Source,
    checked_line,
    checked_lines,
    clean_text,
    open_text,
)
from ece_bench.data.formats import (
    brat,
    ccks,
    delimited,
    doccano,
    json_records,
    label_studio,
    native,
    shorthand,
    workbook,
)
from ece_bench.data.formats.fields import Record, as_object, as_string, parse_id
from ece_bench.data.problems import RecordError, SourceRecord, short_repr
from ece_bench.errors import InputError

# If this many entries fail before one is read, the file is in the wrong format.
_GIVE_UP_AFTER = 20


def read_records(path: str | Path) -> list[SourceRecord]:
    """Return every record of a file or a brat folder. One that is invalid holds its error."""
    if brat.is_brat(Path(path)):
        return brat.read_documents(Path(path))
    records: list[SourceRecord] = []
    file, is_recognised = str(path), False
    for line, unit, value in read_entries(path, need_pairs=True):
        record = SourceRecord(file=file, line=line, unit=unit)
        try:
            _parse(as_object(value, "a record"), record)
        except RecordError as error:
            record.report(str(error))
            if error.row_text:
                record.text, record.is_row = error.row_text, True
        records.append(record)
        is_recognised = is_recognised or not record.problems or record.text is not None
        if not is_recognised and len(records) == _GIVE_UP_AFTER:
            break
    if not is_recognised:
        empty = f"{file}: the file is empty, or has only a header."
        raise InputError(str(records[0].problems[0]) if records else empty)
    return records


def read_entries(path: Source, *, need_pairs: bool) -> Iterator[tuple[int, str, Any]]:
    """Yield each entry's number, what that counts ("line" or "row"), and its value.

    An entry that cannot be read has a RecordError as its value, so that reading can go on.
    Without `need_pairs`, a line of plain text is the entry `{"text": line}`.
    """
    if path is not None and workbook.is_workbook(Path(path)):
        yield from ((n, "row", row) for n, row in workbook.read_rows(Path(path), need_pairs))
        return
    with open_text(path) as stream:
        number, first = 0, "\n"
        while first and not clean_text(first, path).strip():
            number, first = number + 1, stream.readline(MAX_RECORD_CHARACTERS + 1)
        if json_records.opens_document(clean_text(first, path)):
            values = json_records.parse_document(clean_text(first, path), stream, number, path)
            yield from ((n, "line", value) for n, value in values)
            return
        first = checked_line(first, path, number)
        lines: Iterator[str] = itertools.chain([first], checked_lines(stream, path, number + 1))
        is_json = not first or json_records.opens_record(first)
        if not is_json:
            lines, rows = delimited.read_rows(lines, number, path, need_pairs)
            if rows is not None:
                yield from ((n, "row", row) for n, row in rows)
                return
        for n, line in enumerate(lines, number):
            if line.strip():
                is_text = not (is_json or need_pairs)
                value = {"text": line.rstrip("\n")} if is_text else json_records.parse_line(line)
                yield n, "line", value


def parse_text(value: Record) -> str | None:
    """Return the text of an entry in any format, if it has one."""
    if value.get("text") is not None:
        return as_string(value["text"], "text")
    return label_studio.task_text(value) if isinstance(value.get("data"), dict) else None


def _parse(value: Record, record: SourceRecord) -> None:
    """Fill in `record` from an entry, whose keys show its format."""
    if "pairs" in value or "result" in value:
        record.pairs = native.parse_pairs(value) if "pairs" in value else ccks.parse_pairs(value)
        record.id = parse_id(value)
        if record.id is None:
            raise RecordError("the record has no 'id' (or 'text_id').")
        record.text = parse_text(value)
        return
    parse: Callable[[Record, SourceRecord], None]
    if "cause" in value or "effect" in value:
        parse = shorthand.parse
    elif "entities" in value and "relations" in value:
        parse = doccano.parse
    elif "annotations" in value and "data" in value:
        parse = label_studio.parse
    else:
        raise RecordError(_unknown_format(value))
    record.id, record.text = parse_id(value), parse_text(value)
    parse(value, record)


def _unknown_format(value: Record) -> str:
    if "annotation_id" in value:
        return "this is Label Studio's JSON-MIN export, which drops relations. Export as JSON."
    if "entities" in value or isinstance(value.get("label", value.get("labels")), list):
        return "the record has spans but no 'relations'. From doccano, export as JSONL (relation)."
    return (
        "the record has neither 'pairs' (native format), 'result' (CCKS), 'cause' and 'effect', "
        f"'relations' (doccano) nor 'annotations' (Label Studio); its keys are "
        f"{short_repr(list(value))}."
    )
