"""What a run does about earlier results: keep them, replace them, or refuse to mix with them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from filelock import Timeout

from ece_bench.errors import InputError
from ece_bench.helpers.console import log
from ece_bench.results.identity import data_differences, profile_differences
from ece_bench.results.reading import read_cells
from ece_bench.results.record import PREDICTIONS_FILE
from ece_bench.results.reference import is_reference
from ece_bench.results.siblings import redo_mark
from ece_bench.runner.cell import Cell, Status, cell_status
from ece_bench.runner.plan import Plan
from ece_bench.runner.store import cell_lock

MOST_LISTED = 5


def planned_statuses(plan: Plan, *, force: bool) -> list[tuple[Cell, Status]]:
    """Return each cell with its status. With `force`, none is done."""
    statuses = ((cell, cell_status(cell)) for cell in plan.cells)
    return [(c, Status("pending") if force and s.state == "done" else s) for c, s in statuses]


def cells_to_run(plan: Plan, *, replacing: bool, force: bool, update_reference: bool) -> list[Cell]:
    """Return the cells to train. Raise if one would overwrite or join a different result."""
    wanted = [(c, s) for c, s in planned_statuses(plan, force=force) if s.state != "done"]
    cells = [replace(cell, replace=replacing or force) for cell, _ in wanted]
    if not cells:
        return []
    if is_reference(plan.folder) and (cells[0].dev_only or not update_reference):
        raise InputError(
            f"{plan.folder} is among the reference results. Name another folder with --out. "
            "To change them on purpose, pass --update-reference, and not --dev-only."
        )
    stale = [
        f"{cell.label}: {reason}" for cell, (state, reason) in wanted if state == "out of date"
    ]
    if tested := [cell.label for cell in cells if _would_lose_test_scores(cell, force)]:
        raise InputError(
            f"{plan.folder} holds cells whose test scores --dev-only would delete:"
            f"{_listed(tested)}\nTune in another folder, with --out DIR."
        )
    other_seeds, other_rows = _unplanned_differences(plan, cells)
    if (stale or other_seeds) and not cells[0].replace:
        raise InputError(
            f"{plan.folder} holds cells that are out of date:{_listed(stale + other_seeds)}\n"
            "Pass --out DIR to keep them and run elsewhere, or --replace to run over them."
        )
    for cell, (_, reason) in wanted:
        if reason:
            log(f"{cell.label} runs again ({reason})")
    if kept := other_seeds + other_rows:
        log(f"{plan.folder} also keeps cells that were made differently:{_listed(kept)}")
    return cells


def mark_for_redoing(cells: Sequence[Cell]) -> None:
    """Make `cells` pending from the start. What is stored stays until its successor is done."""
    for cell in cells:
        with suppress(Timeout), cell_lock(cell.path).acquire(blocking=False):
            cell.discard_unfinished_work()
        redo_mark(cell.path).touch()


def _would_lose_test_scores(cell: Cell, force: bool) -> bool:
    """A dev-only run keeps a stored cell's test scores only if that cell stays current."""
    if not (cell.dev_only and (cell.path / PREDICTIONS_FILE).exists()):
        return False
    return force or cell_status(replace(cell, dev_only=False)).state != "done"


def _unplanned_differences(plan: Plan, cells: Sequence[Cell]) -> tuple[list[str], list[str]]:
    """The stored cells that will not match `cells`: other seeds of their rows, and other rows."""
    rows = {cell.path.parent: cell for cell in cells}
    tables = {cell.path.parents[1]: cell for cell in cells}
    planned = {cell.path for cell in plan.cells}
    other_seeds: list[str] = []
    other_rows: list[str] = []
    for stored in read_cells(plan.folder, skip_damaged=True):
        record, row = stored.record, rows.get(stored.path.parent)
        if stored.path in planned or not (first := tables.get(stored.path.parents[1])):
            continue
        if row:
            changes = row.with_seed(record.seed).differences(record)
        else:
            changes = [] if first.grid else profile_differences(record.config, first.config)
            changes += data_differences(record.data, first.data or record.data)
        if changes:
            line = f"{record.model} seed {record.seed}: {'; '.join(changes)}"
            (other_seeds if row else other_rows).append(line)
    return other_seeds, other_rows


def _listed(lines: Sequence[str]) -> str:
    more = [f"and {len(lines) - MOST_LISTED} more"] if len(lines) > MOST_LISTED else []
    return "".join(f"\n  {line}" for line in [*lines[:MOST_LISTED], *more])
