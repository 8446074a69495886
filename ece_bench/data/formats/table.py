"""A table's header and rows, whichever kind of file holds it. Each row becomes the shorthand."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ece_bench.data.formats.fields import is_about_a_side
from ece_bench.data.formats.link_labels import NEGATION_KEYS, RELATION_KEYS
from ece_bench.data.problems import RecordError, short_repr
from ece_bench.errors import InputError

# The header is looked for in this many rows, so a title may stand above it.
HEADER_ROWS = 30
# The names of each column, best first.
COLUMNS = {
    "text": ("text", "sentence", "文本", "句子"),
    "id": ("id", "text_id", "index", "编号"),
    **{key: (key,) for key in (*RELATION_KEYS, *NEGATION_KEYS)},
    "cause": ("cause", "cause_text", "cause_span", "原因"),
    "effect": ("effect", "effect_text", "effect_span", "结果"),
    "cause_type": ("cause_type", "原因类型"),
    "effect_type": ("effect_type", "结果类型"),
    **{key: (key,) for key in ("cause_start", "cause_end", "effect_start", "effect_end")},
}
_PAIR_COLUMNS = {"cause", "effect"}
# The tab is first, so that a table of one column keeps the commas in its texts.
SEPARATORS = "\t,;|"
# What stands in a cell whose formula has failed, or has never been calculated.
UNCALCULATED = "#UNCALCULATED!"
_NO_VALUE = {UNCALCULATED, "#N/A", "#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#ERROR!"}

Cells = Sequence[str]


@dataclass(frozen=True)
class Header:
    """A table's header: the rows above it, its cells and its known columns."""

    above: Sequence[Cells]
    cells: Cells
    columns: dict[str, int]

    @property
    def index(self) -> int:
        """Its place among the rows, from 0."""
        return len(self.above)

    def is_usable(self, need_pairs: bool) -> bool:
        """Whether it has the columns that are needed. Predictions may have ids and no text."""
        if not need_pairs:
            return "text" in self.columns
        return self.columns.keys() >= _PAIR_COLUMNS and bool({"text", "id"} & self.columns.keys())

    def check(self, source: str, need_pairs: bool) -> None:
        """Refuse a header that lacks a column, or under which labels would be lost."""
        if not self.is_usable(need_pairs):
            wanted = "columns named text, cause and effect" if need_pairs else "a column named text"
            found = ", ".join(short_repr(cell.strip()) for cell in self.cells[:15])
            raise InputError(f"{source}: expected a header with {wanted}, but found {found}.")
        if any(map(self._holds_a_pair, self.above)):
            raise InputError(f"{source}: there are pairs above the header. Move it to the top.")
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
        columns = self.columns.items()
        heading = {key: self.cells[index].strip() for key, index in columns}
        above: dict[str, str] = {}
        for number, cells in rows:
            if isinstance(cells, RecordError):
                above = {}
                yield number, cells
            elif "".join(cells).strip():
                row = {key: cells[at].strip() if at < len(cells) else "" for key, at in columns}
                if _continues(row, above):
                    row["text"] = above["text"]
                above = {} if row == heading else row
                if fault := self._fault(cells, row):
                    yield number, RecordError(fault, row.get("text"))
                elif row != heading:
                    yield number, row if row.get("id") else row | {"id": None}

    def _fault(self, cells: Cells, row: dict[str, str]) -> str | None:
        width = len(self.cells)
        if "".join(cells[width:]).strip():
            cause = f"the row has {len(cells)} cells, but the header {width}"
            return f"{cause}. Put quotes around a cell with a separator."
        if not _NO_VALUE.isdisjoint(row.values()):
            key = next(key for key in row if row[key] in _NO_VALUE)
            return f"the {key} is a formula with no value ({row[key]}). Put the value in its place."
        is_one_cell = not "".join(cells[1:]).strip()
        if is_one_cell and any(self._holds_a_pair(cells[0].split(s)) for s in SEPARATORS):
            return "the whole row is in one cell. It has another separator, or quotes around it."
        return None

    def _holds_a_pair(self, cells: Cells) -> bool:
        """Whether the cells under cause and effect are parts of the one under text."""
        places = (self.columns.get(key, len(cells)) for key in ("text", "cause", "effect"))
        text, *sides = (cells[at].strip(' "') if at < len(cells) else "" for at in places)
        return all(side and side != text and side in text for side in sides)


def _continues(row: dict[str, str], above: dict[str, str]) -> bool:
    """Whether a row is a further pair of the text above, as under a merged cell."""
    lacks_text = row.get("text") == "" and bool(row.get("cause") or row.get("effect"))
    return lacks_text and bool(above.get("text")) and row.get("id") in ("", above.get("id"))


def find_header(rows: Sequence[Cells], need_pairs: bool) -> Header:
    """Return the row that is most like a header: the first of those with the most known columns."""
    headers = [Header(rows[:index], cells, _columns(cells)) for index, cells in enumerate(rows)]
    return max(headers or [Header((), (), {})], key=lambda header: likeness(header, need_pairs))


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
