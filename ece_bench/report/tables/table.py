"""The format-independent table. It holds plain text, which each renderer escapes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from ece_bench.report.marks import Mark
from ece_bench.report.model_row import UNKNOWN
from ece_bench.report.names import dataset_name
from ece_bench.results.record import IMPORTED


@dataclass(frozen=True)
class Entry:
    """The content of one row in one column."""

    text: str
    is_number: bool = False
    deviation: str = ""
    bold: bool = False
    mark: Mark | None = None
    remark: str = ""
    # The BibTeX key to cite after a model's name.
    source: str = ""
    # What a CSV says of this entry's row, by column: the model's plain name, its profile and so on.
    fields: Mapping[str, str] = field(default_factory=dict)

    @property
    def suffix(self) -> str:
        """The deviation, significance mark and remark. These never contain user input."""
        deviation = f" ± {self.deviation}" if self.deviation else ""
        remark = f" ({self.remark})" if self.remark else ""
        return deviation + (self.mark.symbol if self.mark else "") + remark


NOT_RUN = Entry("not run")
# For an undefined value, such as the score on an empty subset.
NO_VALUE = Entry("n/a")


def number(value: float | None, spec: str = ".2f", remark: str = "") -> Entry:
    """Return an entry with `value` in the format `spec`, NO_VALUE for None, or unknown for NaN."""
    if value is None:
        return NO_VALUE
    if math.isnan(value):
        return Entry(UNKNOWN)
    return Entry(format(value, spec), is_number=True, remark=remark)


@dataclass(frozen=True)
class Column:
    """A column's header."""

    label: str
    # Shown above `label`, and merged across adjacent columns that share it.
    upper_label: str = ""
    is_text: bool = False
    # The column's name in a CSV, if not its heading in lower case.
    name: str = ""

    @property
    def heading(self) -> str:
        """Both labels, for formats that have one header line."""
        return f"{self.upper_label} {self.label}".strip()


def column_groups(upper_labels: Sequence[str], labels: Sequence[str]) -> list[Column]:
    """Return the columns `labels`, repeated under each of `upper_labels`."""
    return [Column(label, upper) for upper in upper_labels for label in labels]


@dataclass(frozen=True)
class Section:
    """A titled block of rows. A row may have fewer entries than the table has columns."""

    title: str
    rows: Sequence[Sequence[Entry]]
    # Whether its rows stay apart from those above when the HTML page sorts the table.
    apart: bool = False


def format_metadata(metadata: Mapping[str, str]) -> str:
    """Return metadata as one line, such as "Split: test. Scorer: strict."."""
    return " ".join(f"{key.capitalize()}: {value}." for key, value in metadata.items())


@dataclass(frozen=True)
class Table:
    """A table with its title, metadata and notes."""

    # Safe as a file name, a LaTeX label and an HTML id.
    name: str
    title: str
    columns: Sequence[Column]
    sections: Sequence[Section]
    # Where the numbers come from: experiment, dataset, profile, split, scorer, seeds.
    metadata: Mapping[str, str] = field(default_factory=dict)
    notes: Sequence[str] = ()

    @property
    def metadata_line(self) -> str:
        """The metadata as one line of text."""
        return format_metadata(self.metadata)

    @property
    def setting(self) -> str:
        """The data, scorer and profile in a phrase, such as "ECE-CCKS test set, strict scorer"."""
        dataset, split, scorer, profile = (
            self.metadata.get(key, "") for key in ("dataset", "split", "scorer", "profile")
        )
        # Several profiles are told apart in a column.
        profile = "" if ", " in profile else profile
        parts = [
            f"{dataset_name(dataset)} {split} set".strip() if split else dataset_name(dataset),
            f"{scorer} scorer{'s' * (' and ' in scorer)}" if scorer not in ("", "none") else "",
            "imported predictions" if profile == IMPORTED else profile and f"{profile} profile",
        ]
        return ", ".join(filter(None, parts))

    @property
    def caption(self) -> str:
        """One sentence with the title, the setting and the number of seeds."""
        seeds = self.metadata.get("seeds")
        parts = [self.setting, seeds and f"{seeds} seed{'s' * (seeds != '1')}"]
        details = ", ".join(filter(None, parts))
        return f"{self.title} ({details})." if details else f"{self.title}."

    @property
    def subtitle(self) -> str:
        """The setting and the number of seeds, for formats that show the title as a heading."""
        seeds = self.metadata.get("seeds")
        setting = self.setting if "dataset" in self.metadata else self.setting.capitalize()
        return " ".join(f"{part}." for part in (setting, seeds and f"Seeds: {seeds}") if part)

    @property
    def has_upper_labels(self) -> bool:
        """Whether the header needs two lines."""
        return any(column.upper_label for column in self.columns)

    def upper_label_spans(self) -> list[tuple[str, int]]:
        """Return each upper label and the number of columns that it spans."""
        labels = (column.upper_label for column in self.columns)
        return [(label, len(list(run))) for label, run in groupby(labels)]

    def left_aligned(self) -> list[bool]:
        """Return whether each column aligns left, as text and numbers with suffixes do."""
        rows = [row for _, body in self.body() for row in body]
        return [c.is_text or any(row[i].suffix for row in rows) for i, c in enumerate(self.columns)]

    def body(self) -> list[tuple[str, list[list[Entry]]]]:
        """Return each non-empty section's title and padded rows. A sole section has no title."""
        sections = [section for section in self.sections if section.rows]
        width = len(self.columns)
        return [
            (
                section.title if len(sections) > 1 else "",
                [[*row, *[Entry("")] * (width - len(row))] for row in section.rows],
            )
            for section in sections
        ]
