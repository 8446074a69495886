"""Errors and warnings about a data file, and the records that they are found in."""

import logging
import reprlib
from collections.abc import Sequence
from dataclasses import dataclass

from ece_bench.errors import InputError
from ece_bench.helpers.escaping import printable
from ece_bench.schema import CausalPair, Example

_SHORT = reprlib.Repr()
_SHORT.maxstring, _SHORT.maxlevel = 60, 1
short_repr = _SHORT.repr

logger = logging.getLogger(__name__)


class RecordError(Exception):
    """One record is invalid. The code that reads the file adds its name and the line."""

    def __init__(self, message: str, row_text: str | None = None) -> None:
        super().__init__(message)
        # The text of a table's unreadable row, so that the text's other rows are faulty too.
        self.row_text = row_text


@dataclass(frozen=True)
class Problem:
    """An error, which stops the data from loading, or with `fatal=False` a warning."""

    file: str
    # The line, or a spreadsheet's row. None for a problem of the whole file.
    line: int | None
    message: str
    fatal: bool = True
    # The place in words, such as "row 4, id 'a7'".
    place: str = ""

    def __str__(self) -> str:
        return f"{self.file}{', ' * bool(self.place)}{self.place}: {self.message}"


@dataclass(slots=True)
class SourceRecord:
    """One record as its file gives it, with its place there and the problems found in it."""

    id: str | None = None
    text: str | None = None
    pairs: tuple[CausalPair, ...] = ()
    # The relation labels of each pair, in formats that have them.
    relations: tuple[tuple[str, ...], ...] = ()
    # What was annotated but makes no pair, as (reason, label).
    left_out: tuple[tuple[str, str], ...] = ()
    # A row holds one pair at most and needs no id. Rows with one text are one record.
    is_row: bool = False
    # False if nobody has labelled the text, which is not the same as having no pair.
    is_labelled: bool = True
    file: str = ""
    line: int | None = None
    # What `line` counts. A "task" is known by its id, since an export may be one long line.
    unit: str = "line"
    problems: tuple[Problem, ...] = ()

    @property
    def example(self) -> Example:
        """The record without its place."""
        return Example(self.id or "", self.text or "", self.pairs)

    @property
    def place(self) -> str:
        """Where the record is in its file, in words."""
        place = f"{'row' if self.unit == 'row' else 'line'} {self.line}" if self.line else ""
        return f"{place}, id {short_repr(self.id)}" if self.id and self.unit != "line" else place

    @property
    def is_faulty(self) -> bool:
        """Whether the record has an error."""
        return any(problem.fatal for problem in self.problems)

    def report(self, message: str, *, fatal: bool = True) -> None:
        """Add a problem that is located at this record."""
        self.problems += (Problem(self.file, self.line, message, fatal, self.place),)


def counted(number: int, noun: str) -> str:
    """Return "1 text" or "2,000 texts"."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def raise_first_error(problems: Sequence[Problem], advice: str = "") -> None:
    """Raise the first fatal problem, if any, and say how many there are."""
    fatal = [problem for problem in problems if problem.fatal]
    if fatal:
        more = f" ({counted(len(fatal), 'problem')} in all{advice}.)"
        raise InputError(f"{fatal[0]}{more if advice or len(fatal) > 1 else ''}")


def log_findings(notes: Sequence[str], warnings: Sequence[Problem]) -> None:
    """Log every note, every warning about a whole file, and the first few about records."""
    on_records = [warning for warning in warnings if warning.line]
    shown = [warning for warning in warnings if not warning.line] + on_records[:3]
    for message in [*notes, *(f"Warning: {warning}" for warning in shown)]:
        logger.warning("%s", printable(message))
    if len(shown) < len(warnings):
        logger.warning("`ece-bench data` lists all %d warnings.", len(warnings))
