"""Error analysis: the kinds of error, and the event types most often confused."""

import numpy as np

from ece_bench.metrics import ERROR_KINDS
from ece_bench.report.analysis import Analysis
from ece_bench.report.counts import unknown_notes
from ece_bench.report.model_row import ModelRow
from ece_bench.report.tables import layout
from ece_bench.report.tables.table import NOT_RUN, Column, Entry, Table, column_groups, number

_CONFUSIONS_SHOWN = 3
ERROR_LABELS = {kind: kind.replace("_", " ").capitalize() for kind in ERROR_KINDS}
ERROR_MEANINGS = {
    "wrong_type_pair": "a pair is missed or spurious, or one of its events has the wrong type",
    "redundant_arguments": "under a right type pair, an argument is predicted that the gold lacks",
    "missing_arguments": "under a right type pair, a gold argument is not predicted",
    "wrong_link": "gold arguments are put together in a pair that the gold does not have",
}


def error_table(analysis: Analysis) -> Table:
    """Tabulate the share of texts that have each kind of error."""

    def entries(row: ModelRow) -> list[Entry]:
        errors = analysis.counts[row.name].errors
        failing = np.nansum(errors, axis=1) > 0
        line = [number(100 * failing.mean(), ".1f")]
        for kind in errors.swapaxes(0, 1):
            share = 100 * kind.sum() / failing.sum() if failing.any() else None
            line += [number(100 * kind.mean(), ".1f"), number(share, ".1f")]
        return line

    columns = [
        Column("% of all", "Failing"),
        *column_groups(list(ERROR_LABELS.values()), ["% of all", "% of failing"]),
    ]
    group = analysis.group
    notes = [
        "Shares of all texts, and of the failing ones (those with any error), over all seeds. "
        "A text can have errors of several kinds.",
        *(f"{ERROR_LABELS[kind]}: {ERROR_MEANINGS[kind]}." for kind in ERROR_KINDS),
    ]
    problems = {row.label: analysis.counts[row.name].problem for row in group.finished_rows}
    if unknown := unknown_notes(problems):
        notes += [*unknown, "A text fails only by the kinds that are known."]
    return layout.model_table(group, "errors", "Error analysis", "strict", columns, entries, notes)


def confusion_table(analysis: Analysis) -> Table:
    """Tabulate each model's most frequent confusions of event types."""
    group = analysis.group
    english = group.data.english_types

    def lines(row: ModelRow) -> list[list[Entry]]:
        if not row.cells:
            return [[NOT_RUN]]
        confusions = analysis.counts[row.name].confusions
        commonest = sorted(confusions, key=lambda types: (-confusions[types], types))
        return [
            [
                *(Entry(english.get(t, t)) for t in types),
                number(confusions[types] / len(row.cells), ".1f"),
            ]
            for types in commonest[:_CONFUSIONS_SHOWN]
        ] or [[Entry("none")]]

    return Table(
        f"{group.name}-confusions",
        "Event types most often confused",
        [
            layout.MODEL,
            layout.SEEDS,
            Column("Gold type", is_text=True),
            Column("Predicted type", is_text=True),
            Column("Count per seed"),
        ],
        layout.model_sections(group.rows, lines),
        group.metadata("strict"),
        [f"The {_CONFUSIONS_SHOWN} commonest confusions of each model."],
    )
