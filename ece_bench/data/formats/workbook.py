"""XLSX workbooks, read by openpyxl once they are known to be within the limits."""

import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import IO, Any
from xml.parsers import expat

from ece_bench.data.files import MAX_FILE_CHARACTERS, check_size
from ece_bench.data.formats.json_records import MAX_NESTING
from ece_bench.data.formats.table import HEADER_ROWS, UNCALCULATED, Cells, find_header, likeness
from ece_bench.data.problems import short_repr
from ece_bench.errors import InputError

MAX_UNPACKED_BYTES = 200_000_000
MAX_ROWS, MAX_COLUMNS, MAX_STRINGS = 1_048_576, 500, 2_000_000
# The most XML that is held in memory at once: one row, or a whole part such as the styles.
MAX_HELD_BYTES = 5_000_000
# The parts that are read one item at a time, or not at all: their root, and that item.
_STREAMED = {"worksheet": "row", "sst": "si", "calcChain": "c", "pivotCacheRecords": "r"}
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(path: Path) -> bool:
    """Whether a file starts as a workbook does. A pipe is not looked into."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(4) in (_ZIP, _OLD_OFFICE)
    return False


def read_rows(path: Path, need_pairs: bool) -> Iterator[tuple[int, Any]]:
    """Yield the number and the shorthand of each row, from the one sheet that has the columns."""
    try:
        has_formulas = _check_limits(path)
        with ExitStack() as stack:
            sheets = stack.enter_context(_opened(path, data_only=True)).worksheets
            formulas = stack.enter_context(_opened(path, data_only=False)) if has_formulas else None
            yield from _read_sheets(sheets, formulas, path, need_pairs)
    # openpyxl raises the built-in errors for a damaged file, and XML's errors are SyntaxErrors.
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, SyntaxError),
        *(LookupError, ValueError, TypeError, AttributeError, OverflowError),
    ):
        raise InputError(
            f"{path}: not a readable XLSX workbook. It is damaged, has a password, or is another "
            "kind of file, such as .xls, .ods or .zip. Unpack it, or save it as .xlsx or CSV."
        ) from None


@contextmanager
def _opened(path: Path, *, data_only: bool) -> Iterator[Any]:
    import openpyxl

    # openpyxl judges a path by its suffix, and warns of every feature that it skips.
    with path.open("rb") as file:
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(
                file, read_only=True, data_only=data_only, keep_links=False
            )
        with closing(book):
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # Programs often state them wrongly.
            yield book


def _read_sheets(
    sheets: list[Any], formulas: Any, path: Path, need_pairs: bool
) -> Iterator[tuple[int, Any]]:
    headers = {}
    for sheet in sheets:
        head = sheet.iter_rows(max_row=HEADER_ROWS, max_col=MAX_COLUMNS, values_only=True)
        headers[sheet] = find_header([_trimmed(_cells(row)) for row in head], need_pairs)
    usable = [sheet for sheet in sheets if headers[sheet].is_usable(need_pairs)]
    usable = [sheet for sheet in usable if sheet.sheet_state == "visible"] or usable
    if len(usable) > 1:
        names = " and ".join(short_repr(sheet.title) for sheet in usable[:2])
        raise InputError(f"{path}: both the sheets {names} hold texts. Save each as its own file.")
    sheet = max(usable or sheets, key=lambda sheet: likeness(headers[sheet], need_pairs))
    header = headers[sheet]
    header.check(str(path), need_pairs)
    bounds = {"min_row": header.index + 2, "max_col": len(header.cells)}
    rows = sheet.iter_rows(**bounds, values_only=formulas is None)
    if formulas is not None:
        rows = map(
            _stored_values, rows, formulas[sheet.title].iter_rows(**bounds, values_only=True)
        )
    yield from header.entries(_numbered(rows, header.index + 2, path))


def _stored_values(cells: Iterable[Any], formulas: Iterable[Any]) -> list[Any]:
    """Scripts write formulas with no value. One that gave an empty string has the type "str"."""
    return [
        UNCALCULATED if formula and cell.value is None and cell.data_type != "str" else cell.value
        for cell, formula in zip(cells, formulas, strict=True)
    ]


def _numbered(rows: Iterable[Any], first: int, path: Path) -> Iterator[tuple[int, Cells]]:
    characters = 0  # One stored string can fill any number of cells.
    for number, row in enumerate(rows, first):
        if number > MAX_ROWS:
            raise InputError(f"{path}: over the limit of {MAX_ROWS:,} rows.")
        if row.count(None) < len(row):
            cells = _cells(row)
            if (characters := characters + sum(map(len, cells))) > MAX_FILE_CHARACTERS:
                check_size(path, characters)
            yield number, cells


def _cells(row: Iterable[Any]) -> list[str]:
    return ["" if value is None else _as_text(value) for value in row]


def _as_text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    # Excel writes a carriage return as _x000D_.
    return str(value).replace("_x000D_", "\r").replace("\r\n", "\n").replace("\r", "\n")


def _trimmed(cells: list[str]) -> list[str]:
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _check_limits(path: Path) -> bool:
    """Refuse a workbook that is past a limit. Return whether it has formulas."""
    has_formulas = False
    with zipfile.ZipFile(path) as archive:
        # zipfile unpacks no more than the size that a part declares.
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{path}: over the limit of {MAX_UNPACKED_BYTES:,} bytes unpacked. Save it as CSV."
            )
        for part in archive.infolist():
            with archive.open(part) as file, suppress(expat.ExpatError):  # It may be a picture.
                has_formulas |= _check_xml(file, f"{path}: its part {short_repr(part.filename)}")
    return has_formulas


def _check_xml(file: IO[bytes], name: str) -> bool:
    """Refuse XML that openpyxl would need much memory for. Return whether it has formulas."""
    depth = held = items = 0
    item = formula = None
    has_formulas = False

    def start(tag: str, _: object) -> None:
        nonlocal depth, held, item, items, formula, has_formulas
        depth += 1
        if tag == item:
            held, items = 0, items + 1
        elif tag == formula:
            has_formulas = True
        elif depth == 1:
            prefix, colon, root = tag.rpartition(":")
            item = prefix + colon + _STREAMED[root] if root in _STREAMED else None
            formula = f"{prefix}{colon}f"
        if depth > MAX_NESTING:
            raise InputError(f"{name} is nested beyond the limit of {MAX_NESTING} levels.")

    def end(_: str) -> None:
        nonlocal depth
        depth -= 1

    def refuse_entities(*_: object) -> None:
        raise InputError(f"{name} declares XML entities, which no spreadsheet does.")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.EntityDeclHandler = refuse_entities
    while block := file.read(1 << 16):
        held += len(block)
        parser.Parse(block)
        if held > MAX_HELD_BYTES:
            raise InputError(
                f"{name} has a row or list over the limit of {MAX_HELD_BYTES:,} bytes."
            )
        limit, noun = (MAX_ROWS, "rows") if str(item).endswith("row") else (MAX_STRINGS, "strings")
        if items > limit:
            raise InputError(f"{name} is over the limit of {limit:,} {noun}.")
    return has_formulas
