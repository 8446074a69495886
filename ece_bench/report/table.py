"""The one table model. It holds plain text; each renderer escapes that for its format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby


@dataclass(frozen=True)
class Entry:
    text: str
    is_number: bool = False
    deviation: str = ""
    bold: bool = False
    significant: bool = False
    remark: str = ""

    @property
    def suffix(self) -> str:
        """What follows the text. It never holds a user's words."""
        deviation = f" ± {self.deviation}" if self.deviation else ""
        remark = f" ({self.remark})" if self.remark else ""
        return deviation + ("†" if self.significant else "") + remark


BLANK = Entry("")
NOT_RUN = Entry("not run")
# For a figure that does not exist, such as a score on no texts.
NO_VALUE = Entry("n/a")


def number(value: float | None, style: str = ".2f", remark: str = "") -> Entry:
    if value is None:
        return NO_VALUE
    return Entry(format(value, style), is_number=True, remark=remark)


@dataclass(frozen=True)
class Column:
    label: str
    # The heading that neighbouring columns share.
    over: str = ""
    is_text: bool = False

    @property
    def heading(self) -> str:
        return f"{self.over} {self.label}".strip()


@dataclass(frozen=True)
class Section:
    """Rows that belong together. A row may stop short of the last column."""

    title: str
    rows: Sequence[Sequence[Entry]]


def describe(facts: Mapping[str, str]) -> str:
    return " ".join(f"{key.capitalize()}: {value}." for key, value in facts.items())


@dataclass(frozen=True)
class Table:
    # Safe as a file name, a LaTeX label and an HTML id.
    name: str
    title: str
    columns: Sequence[Column]
    sections: Sequence[Section]
    # Where the figures come from: experiment, dataset, profile, split, scorer, seeds.
    facts: Mapping[str, str] = field(default_factory=dict)
    notes: Sequence[str] = ()

    @property
    def source(self) -> str:
        return describe(self.facts)

    @property
    def is_grouped(self) -> bool:
        return any(column.over for column in self.columns)

    def flush_left(self) -> list[bool]:
        """By column: text, and numbers that would not line up on the right for their suffixes."""
        rows = [row for _, body in self.body() for row in body]
        return [c.is_text or any(row[i].suffix for row in rows) for i, c in enumerate(self.columns)]

    def spans(self) -> list[tuple[str, int]]:
        """The upper headings, and how many columns each covers."""
        return [(over, len(list(run))) for over, run in groupby(c.over for c in self.columns)]

    def body(self) -> list[tuple[str, list[list[Entry]]]]:
        """Titles and full-width rows of the sections that have rows. A lone one has no title."""
        sections = [section for section in self.sections if section.rows]
        width = len(self.columns)
        return [
            (
                section.title if len(sections) > 1 else "",
                [[*row, *[BLANK] * (width - len(row))] for row in section.rows],
            )
            for section in sections
        ]
