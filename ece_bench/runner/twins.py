"""Cells that another experiment has already made, with the same config and data."""

import shutil
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from filelock import Timeout

from ece_bench.runner.cell import Cell, cell_status
from ece_bench.runner.display import log
from ece_bench.runner.plan import Plan, readable_cells
from ece_bench.runner.record import RUN_FILE
from ece_bench.runner.store import StoredCell, cell_lock, publishing, write_record


def copy_twins(cells: Sequence[Cell], plan: Plan) -> list[Cell]:
    """Copy each cell that another experiment has finished identically; returns the rest."""
    candidates = defaultdict(list)
    for run_file in sorted(plan.folder.parent.glob(f"[!.]*/*/*/seed-*/{RUN_FILE}")):
        if plan.folder not in run_file.parents:
            for stored in readable_cells(run_file.parent):
                candidates[stored.record.config.adapter, stored.record.seed].append(stored)
    return [
        cell
        for cell in cells
        if not any(_copy(twin, cell) for twin in candidates[cell.config.adapter, cell.config.seed])
    ]


def _copy(twin: StoredCell, cell: Cell) -> bool:
    if cell.dev_only and "test" in twin.record.scores:
        return False
    if cell_status(replace(cell, path=twin.path, model=twin.record.model)).state != "done":
        return False
    try:
        with cell_lock(cell.path).acquire(blocking=False):
            if cell_status(cell).state != "pending":
                return False
            with publishing(cell.path) as folder:
                shutil.copytree(twin.path, folder, dirs_exist_ok=True)
                names = {"experiment": cell.experiment, "model": cell.model}
                write_record(folder, twin.record.model_copy(update=names))
    except Timeout:
        return False
    log(f"{cell.label}: copied from {twin.path}, which has the same config and data")
    return True
