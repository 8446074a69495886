"""Error analysis: the kinds of error, and the event types most often confused."""

from ece_bench.metrics import ERROR_KINDS
from ece_bench.report.analysis import Analysis
from ece_bench.report.model_row import ModelRow
from ece_bench.report.tables import layout
from ece_bench.report.tables.table import NOT_RUN, Column, Entry, Table, column_groups, number

_CONFUSIONS_SHOWN = 3
ERROR_LABELS = {kind: kind.replace("_", " ").capitalize() for kind in ERROR_KINDS}


def error_table(analysis: Analysis) -> Table:
    """Tabulate the share of texts that have each kind of error."""

    def entries(row: ModelRow) -> list[Entry]:
        errors = analysis.counts[row.name].errors
        failing = errors.any(axis=1)
        line = [number(100 * failing.mean(), ".1f")]
        for kind in errors.swapaxes(0, 1):
            share = 100 * kind.sum() / failing.sum() if failing.any() else None
            line += [number(100 * kind.mean(), ".1f"), number(share, ".1f")]
        return line

    columns = [
        Column("% of all", "Failing"),
        *column_groups(list(ERROR_LABELS.values()), ["% of all", "% of failing"]),
    ]
    note = (
        "Shares of all texts, and of the failing ones (those with any error), over all seeds. "
        "A text can have errors of several kinds."
    )
    group = analysis.group
    return layout.model_table(group, "errors", "Error analysis", "strict", columns, entries, [note])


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
