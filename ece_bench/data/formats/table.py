"""A table's header and rows, whichever kind of file holds it. Each row becomes the shorthand."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ece_bench.data.formats.fields import is_about_a_side
from ece_bench.data.formats.shorthand import RELATION_KEYS
from ece_bench.data.problems import RecordError, short_repr
from ece_bench.errors import InputError

# The header is looked for in this many rows, so a title may stand above it.
HEADER_ROWS = 30
# The names of each column, best first.
COLUMNS = {
    "text": ("text", "sentence", "文本", "句子"),
    "id": ("id", "text_id", "index", "编号"),
    "relation": RELATION_KEYS,
    "cause": ("cause", "cause_text", "cause_span", "原因"),
    "effect": ("effect", "effect_text", "effect_span", "结果"),
    "cause_type": ("cause_type", "原因类型"),
    "effect_type": ("effect_type", "结果类型"),
    **{key: (key,) for key in ("cause_start", "cause_end", "effect_start", "effect_end")},
}
_PAIR_COLUMNS = {"cause", "effect"}

Cells = Sequence[str]


@dataclass(frozen=True)
class Header:
    """A table's header: its place among the first rows, its cells and its known columns."""

    index: int
    cells: Cells
    columns: dict[str, int]

    def is_usable(self, need_pairs: bool) -> bool:
        """Whether it has the columns that are needed. Predictions may have ids and no text."""
        if not need_pairs:
            return "text" in self.columns
        return self.columns.keys() >= _PAIR_COLUMNS and bool({"text", "id"} & self.columns.keys())

    def check(self, source: str, need_pairs: bool) -> None:
        """Refuse a header that lacks a column, or has one whose labels would be lost."""
        if not self.is_usable(need_pairs):
            wanted = "columns named text, cause and effect" if need_pairs else "a column named text"
            found = ", ".join(short_repr(cell.strip()) for cell in self.cells[:15])
            raise InputError(f"{source}: expected a header with {wanted}, but found {found}.")
        names = list(map(_normalised, self.cells))
        read = {names[index] for index in self.columns.values()}
        for cell, name in zip(self.cells, names, strict=True):
            if name in read and names.count(name) > 1:
                raise InputError(f"{source}: two columns are named {short_repr(cell.strip())}.")
            if need_pairs and name not in read and is_about_a_side(name):
                raise InputError(
                    f"{source}: the column {short_repr(cell.strip())} would be ignored. Give each "
                    "pair a row of its own, and roles in the native format; or rename the column."
                )

    def entries(self, rows: Iterable[tuple[int, Cells | RecordError]]) -> Iterator[tuple[int, Any]]:
        """Yield the number and the shorthand of each row, less empty rows and repeated headers."""
        width, columns = len(self.cells), self.columns.items()
        heading = {key: self.cells[index].strip() for key, index in columns}
        for number, cells in rows:
            if isinstance(cells, RecordError):
                yield number, cells
            elif "".join(cells[width:]).strip():
                cause = f"the row has {len(cells)} cells, but the header {width}"
                yield number, RecordError(f"{cause}. Put quotes around a cell with a separator.")
            elif "".join(cells).strip():
                row = {key: cells[at].strip() if at < len(cells) else "" for key, at in columns}
                if row != heading:
                    yield number, row if row.get("id") else row | {"id": None}


def find_header(rows: Sequence[Cells], need_pairs: bool) -> Header:
    """Return the row that is most like a header: the first of those with the most known columns."""
    headers = [Header(index, cells, _columns(cells)) for index, cells in enumerate(rows)]
    return max(headers or [Header(0, (), {})], key=lambda header: likeness(header, need_pairs))


def likeness(header: Header, need_pairs: bool) -> tuple[bool, int]:
    """Return a key by which better headers sort later."""
    return header.is_usable(need_pairs), len(header.columns)


def _columns(cells: Cells) -> dict[str, int]:
    names = list(map(_normalised, cells))
    found = {key: next(filter(names.__contains__, known), None) for key, known in COLUMNS.items()}
    return {key: names.index(name) for key, name in found.items() if name}


def _normalised(cell: str) -> str:
    """Read "Cause Type", "causeType" and " cause-type " as "cause_type"."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", unicodedata.normalize("NFKC", cell[:100].strip()))
    return re.sub(r"[\W_]+", "_", name.lower()).strip("_")
