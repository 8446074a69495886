"""The layout shared by tables that have one row per model."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

import numpy as np

from ece_bench.report import paper
from ece_bench.report.groups import Group
from ece_bench.report.model_row import ModelRow
from ece_bench.report.tables.table import NOT_RUN, Column, Entry, Section, Table, number

MODEL = Column("Model", is_text=True)
SEEDS = Column("Seeds")
PAPER_SECTION = f"Models of {paper.CITATION}"
OTHER_MODELS_SECTION = "Other models"
MEAN_NOTE = "Scores are in percent, as the mean over seeds; ± is the standard deviation."
_BOLD_NOTE = f"Bold: the best of all, and of the models of {paper.CITATION}."


def model_entry(row: ModelRow) -> Entry:
    """Return the entry that names a row."""
    fields = {"model": row.name, "label": row.label, "seeds": str(len(row.cells))}
    fields |= {"profile": row.records[0].profile} if row.cells else {}
    return Entry(row.label, source=row.proper_name.source, fields=fields)


def mean_and_deviation(by_seed: np.ndarray) -> Entry:
    """Return the mean over seeds, with the sample standard deviation if there are several."""
    entry = number(by_seed.mean())
    has_deviation = entry.is_number and len(by_seed) > 1
    return replace(entry, deviation=f"{by_seed.std(ddof=1):.2f}") if has_deviation else entry


def model_table(
    group: Group,
    kind: str,
    title: str,
    scorer: str,
    columns: Sequence[Column],
    entries: Callable[[ModelRow], list[Entry]],
    notes: Sequence[str] = (),
    bold: bool = False,
) -> Table:
    """Build a table with one line per model: its name, its seed count and `entries(row)`.

    `columns` are the headers of those entries. `bold` marks the highest value in each column.
    """
    lines = {row.name: entries(row) for row in group.finished_rows}
    if bold:
        of_paper = [lines[row.name] for row in group.finished_rows if row.in_paper]
        bold_highest(lines.values())
        bold_highest(of_paper)
        notes = [*notes, _BOLD_NOTE] if 1 < len(of_paper) < len(lines) else notes
    return Table(
        f"{group.name}-{kind}",
        title,
        [MODEL, SEEDS, *columns],
        model_sections(group.rows, lambda row: [lines.get(row.name, [NOT_RUN])]),
        group.metadata(scorer),
        [*notes, *group.notes],
    )


def model_sections(
    rows: Sequence[ModelRow], lines: Callable[[ModelRow], list[list[Entry]]]
) -> list[Section]:
    """Return one section for the models of Cui et al. and one for the rest.

    Each of `lines(row)` is prefixed with the model's name and seed count.
    """
    return [
        Section(
            title,
            [
                [model_entry(row), number(len(row.cells), "d"), *line]
                for row in rows
                if row.in_paper == in_paper
                for line in lines(row)
            ],
        )
        for title, in_paper in ((PAPER_SECTION, True), (OTHER_MODELS_SECTION, False))
    ]


def bold_highest(lines: Collection[list[Entry]]) -> None:
    """Set the highest number of each column in bold, in place, if there are several lines."""
    if len(lines) < 2:
        return
    for index, column in enumerate(zip(*lines, strict=True)):
        best = max((float(entry.text) for entry in column if entry.is_number), default=None)
        for line in lines:
            if line[index].is_number and float(line[index].text) == best:
                line[index] = replace(line[index], bold=True)
