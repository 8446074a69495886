"""CSV and TSV. The separator is the one that makes a header of one of the first lines."""

import csv
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ece_bench.data.files import MAX_RECORD_CHARACTERS, Source, check_size, source_name
from ece_bench.data.formats.json_records import opens_record
from ece_bench.data.formats.table import (
    HEADER_ROWS,
    SEPARATORS,
    Cells,
    Header,
    find_header,
    likeness,
)
from ece_bench.data.problems import RecordError, log_findings

SUFFIXES = (".csv", ".tsv")
MAX_HEADER_CHARACTERS = 20_000
# After a stray quote, a row may span this many of the lines that are read again.
MAX_LINES_REREAD = 50

NumberedRows = Iterator[tuple[int, Cells | RecordError]]


def read_rows(
    lines: Iterator[str], first: int, path: Source, need_pairs: bool
) -> tuple[Iterator[str], Iterator[tuple[int, Any]] | None]:
    """Return `lines` again, and their rows if they are a table. `first` is their first number."""
    head = list(islice(lines, HEADER_ROWS))
    lines = chain(head, lines)
    headers = {
        separator: find_header([_cells(line, separator) for line in head], need_pairs)
        for separator in SEPARATORS
    }
    separator = max(headers, key=lambda separator: likeness(headers[separator], need_pairs))
    header = headers[separator]
    is_named_table = Path(str(path).lower().removesuffix(".gz")).suffix in SUFFIXES
    if not (is_named_table or _is_plainly_a_header(header, need_pairs)):
        return lines, None
    header.check(source_name(path), need_pairs)
    if need_pairs:
        check_size(path)
    rows = _rows(islice(lines, header.index + 1, None), separator, len(header.cells))
    numbered: NumberedRows = enumerate(rows, first + header.index + 1)
    if need_pairs:
        numbered = _counting_short_rows(numbered, header, path)
    return lines, header.entries(numbered)


def _counting_short_rows(rows: NumberedRows, header: Header, path: Source) -> NumberedRows:
    """Spreadsheets may leave off a row's empty cells, but such a row may also have been cut."""
    first_side, short = min(header.columns["cause"], header.columns["effect"]), []
    for number, cells in rows:
        if not isinstance(cells, RecordError) and len(cells) <= first_side and any(cells):
            short.append(number)
        yield number, cells
    if short:
        note = (
            f"{source_name(path)}: rows that end before their cause and effect are read as texts "
            f"with no pair: {len(short):,}, from row {short[0]}."
        )
        log_findings([note], [])


def _is_plainly_a_header(header: Header, need_pairs: bool) -> bool:
    """Tell a header from a line of prose, such as "Text, images and sound cost more"."""
    if not (need_pairs or header.is_usable(need_pairs)) or len(header.cells) < 2:
        return False
    is_all_names = header.index == 0 and all(cell.strip().isidentifier() for cell in header.cells)
    return len(header.columns) > 1 or (bool(header.columns) and is_all_names)


def _cells(line: str, separator: str) -> Cells:
    line = "" if opens_record(line) else line[:MAX_HEADER_CHARACTERS].rstrip("\n")
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _rows(lines: Iterator[str], separator: str, width: int) -> Iterator[Cells | RecordError]:
    """Yield each row's cells. A line that is not valid CSV is read with its quotes as text.

    Scripts often join cells with no quoting, and then a text may open with a quotation.
    """
    taken: list[str] = []
    put_back: deque[str] = deque()

    def next_line() -> str:
        if put_back and len(taken) > MAX_LINES_REREAD:
            raise csv.Error
        taken.append(put_back.popleft() if put_back else next(lines, ""))
        return taken[-1]

    limit = csv.field_size_limit(MAX_RECORD_CHARACTERS)
    try:
        while True:
            reader = csv.reader(
                iter(next_line, ""), delimiter=separator, skipinitialspace=True, strict=True
            )
            try:
                for cells in reader:
                    if separator == "\t" and _are_whole_rows(taken, width):
                        raise csv.Error
                    taken.clear()
                    yield cells
                return
            except csv.Error:
                cells = taken[0].rstrip("\n").split(separator)
                put_back.extendleft(reversed(taken[1:]))
                taken.clear()
            # Where the other cells are quoted, a stray quote is damage and not a quotation.
            if len(cells) == width and all(cell.count('"') % 2 == 0 for cell in cells):
                yield [_unquoted(cell.strip()) for cell in cells]
            else:
                yield RecordError("a quote is not closed, or is not doubled inside a quoted cell.")
    finally:
        csv.field_size_limit(limit)


def _are_whole_rows(lines: list[str], width: int) -> bool:
    """Whether a quoted cell is really several rows, with a quotation that runs across them."""
    return len(lines) > 1 and width > 1 and all(line.count("\t") == width - 1 for line in lines)


def _unquoted(cell: str) -> str:
    inside = cell[1:-1]
    is_quoted = cell[:1] == cell[-1:] == '"' and '"' not in inside.replace('""', "")
    return inside.replace('""', '"') if is_quoted else cell
