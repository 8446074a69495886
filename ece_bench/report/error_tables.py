"""The error analysis of the paper's section 7.3, over all texts."""

from ece_bench.metrics import ERROR_KINDS
from ece_bench.report import layout
from ece_bench.report.analysis import Analysis
from ece_bench.report.results import Row
from ece_bench.report.table import Column, Entry, Table, number

CONFUSIONS_SHOWN = 3
KIND_NAMES = {kind: kind.replace("_", " ").capitalize() for kind in ERROR_KINDS}


def error_table(analysis: Analysis) -> Table:
    def entries(row: Row) -> list[Entry]:
        errors = analysis.counts[row.name].errors
        failing = errors.any(axis=1)
        filled = [number(100 * failing.mean(), ".1f")]
        for kind in errors.swapaxes(0, 1):
            share = 100 * kind.sum() / failing.sum() if failing.any() else None
            filled += [number(100 * kind.mean(), ".1f"), number(share, ".1f")]
        return filled

    figures = [
        Column("% of all", "Failing"),
        *layout.columns(list(KIND_NAMES.values()), ["% of all", "% of failing"]),
    ]
    note = (
        "Shares of all texts, and of the failing ones (those with any error), over all seeds. "
        "A text can have errors of several kinds."
    )
    group = analysis.group
    return layout.model_table(group, "errors", "Error analysis", "strict", figures, entries, [note])


def confusion_table(analysis: Analysis) -> Table:
    group = analysis.group
    english = group.data.english_types

    def lines(row: Row) -> list[list[Entry]]:
        counted = analysis.counts[row.name].confusions
        worst = sorted(counted, key=lambda types: (-counted[types], types))[:CONFUSIONS_SHOWN]
        return [
            [
                *(Entry(english.get(t, t)) for t in types),
                number(counted[types] / len(row.cells), ".1f"),
            ]
            for types in worst
        ] or [[Entry("none")]]

    return Table(
        f"{group.name}-confusions",
        "Event types most often confused",
        [
            layout.MODEL,
            layout.SEEDS,
            Column("Gold type", is_text=True),
            Column("Predicted type", is_text=True),
            Column("Times a seed"),
        ],
        layout.model_sections(group, lines),
        group.facts("strict"),
        [f"The {CONFUSIONS_SHOWN} commonest confusions of each model."],
    )
