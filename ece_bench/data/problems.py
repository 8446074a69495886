"""Errors and warnings about a data file, with their line numbers."""

import reprlib
from collections.abc import Sequence
from dataclasses import dataclass

from ece_bench.errors import InputError
from ece_bench.schema import Example

_SHORT = reprlib.Repr()
_SHORT.maxstring, _SHORT.maxlevel = 60, 1
short_repr = _SHORT.repr


class RecordError(Exception):
    """One record is invalid. The code that reads the file adds its name and the line."""


@dataclass(frozen=True)
class Problem:
    """An error, which stops the data from loading, or with `fatal=False` a warning."""

    file: str
    line: int | None
    message: str
    fatal: bool = True

    def __str__(self) -> str:
        place = f"{self.file}, line {self.line}" if self.line else self.file
        return f"{place}: {self.message}"


@dataclass(frozen=True, slots=True)
class SourceRecord:
    """An example with the file and line that it came from."""

    file: str
    line: int
    example: Example

    def problem(self, message: str, *, fatal: bool = True) -> Problem:
        """Return a problem located at this record."""
        return Problem(self.file, self.line, message, fatal)


def raise_first_error(problems: Sequence[Problem], advice: str = "") -> None:
    """Raise the first fatal problem, if any, and say how many there are."""
    fatal = [problem for problem in problems if problem.fatal]
    if fatal:
        more = f" ({len(fatal):,} problems in all{advice}.)" if len(fatal) > 1 else ""
        raise InputError(f"{fatal[0]}{more}")
