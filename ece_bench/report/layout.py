"""What the tables with one row for each model have in common."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

import numpy as np

from ece_bench.metrics import METRICS
from ece_bench.report.results import Group, Row
from ece_bench.report.table import NOT_RUN, Column, Entry, Section, Table, number

MODEL = Column("Model", is_text=True)
SEEDS = Column("Seeds")
PAPER_SECTION = "The paper's models"
OTHER_SECTION = "Not in the paper"
MEAN_NOTE = "Scores are percentages, as the mean over seeds; ± is the sample standard deviation."
BOLD_NOTE = "Bold marks the best of the paper's models, and the best of all."
PRF = ("P", "R", "F1")
METRIC_NAMES = [metric.upper() for metric in METRICS]
# Places in an array of scores.
F1 = 2
ECE = METRICS.index("ece")


def columns(over: Sequence[str], labels: Sequence[str]) -> list[Column]:
    return [Column(label, heading) for heading in over for label in labels]


def mean(by_seed: np.ndarray) -> Entry:
    return number(by_seed.mean())


def mean_and_deviation(by_seed: np.ndarray) -> Entry:
    deviation = f"{by_seed.std(ddof=1):.2f}" if len(by_seed) > 1 else ""
    return replace(mean(by_seed), deviation=deviation)


def prf_entries(scores: np.ndarray) -> list[Entry]:
    """From [seeds, (precision, recall, F1)]."""
    return [mean(scores[:, 0]), mean(scores[:, 1]), mean_and_deviation(scores[:, F1])]


def model_table(
    group: Group,
    kind: str,
    title: str,
    scorer: str,
    figures: Sequence[Column],
    entries: Callable[[Row], list[Entry]],
    notes: Sequence[str] = (),
    bold: bool = False,
) -> Table:
    """One line for each row of the group. With `bold`, higher is better in every column."""
    filled = {row.name: entries(row) for row in group.run}
    if bold and len(filled) > 1:
        _embolden_best(filled.values())
        _embolden_best([filled[row.name] for row in group.run if row.in_paper])
        notes = [*notes, BOLD_NOTE]
    return Table(
        f"{group.name}-{kind}",
        title,
        [MODEL, SEEDS, *figures],
        model_sections(group, lambda row: [filled[row.name]]),
        group.facts(scorer),
        [*notes, *group.notes],
    )


def model_sections(group: Group, lines: Callable[[Row], list[list[Entry]]]) -> list[Section]:
    """Model, seed count and each of `lines(row)`, with the paper's rows apart from the others."""
    return [
        Section(
            title,
            [
                [Entry(row.label), number(len(row.cells), "d"), *line]
                for row in group.rows
                if row.in_paper == in_paper
                for line in (lines(row) if row.cells else [[NOT_RUN]])
            ],
        )
        for title, in_paper in ((PAPER_SECTION, True), (OTHER_SECTION, False))
    ]


def _embolden_best(rows: Collection[list[Entry]]) -> None:
    for index, column in enumerate(zip(*rows, strict=True)):
        best = max((float(entry.text) for entry in column if entry.is_number), default=None)
        for row in rows:
            if row[index].is_number and float(row[index].text) == best:
                row[index] = replace(row[index], bold=True)
