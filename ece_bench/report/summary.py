"""The scores that `ece-bench run` prints when it finishes."""

from collections.abc import Iterable

from ece_bench.report.groups import group_cells
from ece_bench.report.render.text import to_plain
from ece_bench.report.tables.scores import brief_table
from ece_bench.results.reading import StoredCell


def summary_table(cells: Iterable[StoredCell]) -> str:
    """Return the scores under each scorer as plain text: on test, or on dev if dev-only."""
    groups = [group.on_split(split) for group in group_cells(cells) for split in group.splits()]
    tables = [brief_table(group, scorer) for group in groups for scorer in group.scorers]
    return "\n\n".join(map(to_plain, tables)) or "No finished cells."
