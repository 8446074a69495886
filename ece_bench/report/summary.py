"""The table that ends a run."""

from collections.abc import Iterable

from ece_bench.report.grouping import group_cells
from ece_bench.report.layout import METRIC_NAMES, PRF, columns, model_table, prf_entries
from ece_bench.report.results import Group, Row
from ece_bench.report.table import Entry
from ece_bench.report.text import to_plain
from ece_bench.results.reading import StoredCell


def summary_table(cells: Iterable[StoredCell]) -> str:
    """EAE, CET and ECE as plain text, under each scorer: on test, or on dev for dev-only cells."""
    views = [group.on(split) for group in group_cells(cells) for split in group.splits()]
    tables = [_summary(view, scorer) for view in views for scorer in view.scorers]
    return "\n\n".join(tables) or "No finished cells."


def _summary(group: Group, scorer: str) -> str:
    def entries(row: Row) -> list[Entry]:
        by_metric = row.scores(group.split, scorer).swapaxes(0, 1)
        return [entry for scores in by_metric for entry in prf_entries(scores)]

    figures = columns(METRIC_NAMES, PRF)
    return to_plain(model_table(group, "summary", "Scores in percent", scorer, figures, entries))
