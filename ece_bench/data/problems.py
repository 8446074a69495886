"""What is wrong in a file, by line."""

import reprlib
from collections.abc import Sequence
from dataclasses import dataclass

from ece_bench.errors import InputError

_SHORT = reprlib.Repr()
_SHORT.maxstring, _SHORT.maxlevel = 60, 1
short_repr = _SHORT.repr


class RecordError(Exception):
    """One record is wrong; whoever reads the file adds where."""


@dataclass(frozen=True)
class Problem:
    """A fatal problem stops the data from loading; any other is a warning."""

    file: str
    line: int | None
    message: str
    fatal: bool = True

    def __str__(self) -> str:
        place = f"{self.file}, line {self.line}" if self.line else self.file
        return f"{place}: {self.message}"


def refuse_fatal(problems: Sequence[Problem], advice: str = "") -> None:
    fatal = [problem for problem in problems if problem.fatal]
    if fatal:
        more = f" ({len(fatal):,} problems in all{advice}.)" if len(fatal) > 1 else ""
        raise InputError(f"{fatal[0]}{more}")
