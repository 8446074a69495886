"""The table that says which of the paper's tables have been run."""

from collections.abc import Sequence

from ece_bench.report import paper
from ece_bench.report.groups import Group
from ece_bench.report.tables.table import NOT_RUN, Column, Entry, Section, Table


def coverage_table(groups: Sequence[Group], has_speed: bool) -> Table:
    """List the paper's tables, how much of each was run, and the command that runs it."""
    rows = []
    for table in paper.TABLES:
        if table is paper.SPEED:
            progress, command = "run" if has_speed else "", "ece-bench speed"
        else:
            progress, command = _progress(groups, table), f"ece-bench run {table.experiment}"
        status = Entry(progress) if progress else NOT_RUN
        rows.append([Entry(table.numbered_title), status, Entry(command)])
    columns = [Column(label, is_text=True) for label in (paper.CITATION, "Here", "Command")]
    return Table("coverage", "What was run", columns, [Section("", rows)])


def _progress(groups: Sequence[Group], table: paper.PaperTable) -> str:
    matching = [g.on_split(table.split) for g in groups if g.experiment == table.experiment]
    return "; ".join(
        f"{len(g.finished_rows)} of {len(g.rows)} models on {g.dataset}, {g.profile}"
        for g in matching
        if g.finished_rows
    )
