"""What a run does about earlier results: reuse them, copy them, or refuse to mix with them."""

import shutil
import subprocess
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from filelock import Timeout

from ece_bench.errors import InputError
from ece_bench.runner.cell import Cell, cell_status, differences, shared_differences
from ece_bench.runner.display import log
from ece_bench.runner.plan import Plan, readable_cells, with_seed
from ece_bench.runner.provenance import code_digest
from ece_bench.runner.record import RUN_FILE
from ece_bench.runner.store import StoredCell, cell_lock, publishing, write_record

MOST_LISTED = 5


def cells_to_run(plan: Plan, replacing: bool) -> list[Cell]:
    """The cells that are not done. Raises if they would overwrite or join other settings."""
    stored = {cell.path: cell.record for cell in readable_cells(plan.folder)}
    to_run, refused = [], []
    for cell in plan.cells:
        state, reason = cell_status(cell)
        if state == "out of date":
            record = stored.get(cell.path)
            upgraded = record is not None and record.versions.get("code") != code_digest()
            if replacing or (plan.experiment.disposable and plan.dataset.synthetic and upgraded):
                log(f"{cell.label}: out of date, so it runs again ({reason})")
                cell = replace(cell, replace=True)
            else:
                refused.append(f"{cell.label}: {reason}")
        if state != "done":
            to_run.append(cell)

    rows = {cell.path.parent: cell for cell in to_run}
    planned = {cell.path for cell in plan.cells}
    other_seeds, other_rows = [], []
    for path, record in stored.items():
        if path in planned or not to_run or record.profile != to_run[0].profile.name:
            continue
        label = f"{record.model} seed {record.seed}"
        if path.parent in rows:
            if changes := differences(with_seed(rows[path.parent], record.seed), record):
                other_seeds.append(f"{label}: {'; '.join(changes)}")
        elif changes := shared_differences(to_run[0], record):
            other_rows.append(f"{label}: {'; '.join(changes)}")
    if refused or (other_seeds and not replacing):
        raise InputError(
            f"{plan.folder} holds cells that are out of date:{_listed(refused + other_seeds)}\n"
            "Pass --out DIR to keep them and run elsewhere, or --replace to run over them."
        )
    if left := other_seeds + other_rows:
        log(f"{plan.folder} also keeps cells that were made differently:{_listed(left)}")
    return to_run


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


def committed(folder: Path) -> set[Path]:
    """The cells under `folder` that git tracks and that are unchanged."""

    def listed(*options: str) -> set[Path]:
        # Without fsmonitor, which a repository's own config could point at a program.
        command = ["git", "-c", "core.fsmonitor=", "-C", str(folder), "ls-files", "-z", *options]
        names = subprocess.run(command, capture_output=True).stdout.decode(errors="replace")
        return {(folder / name).parent for name in names.split("\0") if name.endswith(RUN_FILE)}

    return listed() - listed("--modified") if folder.is_dir() and shutil.which("git") else set()


def announce_done(plan: Plan, done: Sequence[Cell]) -> None:
    if not done:
        return
    log(f"{len(done)} of {len(plan.cells)} cells are already done in {plan.folder}.")
    in_git, seeds = committed(plan.folder), defaultdict(list)
    for cell in done:
        if cell.path in in_git:
            seeds[cell.model].append(str(cell.config.seed))
    if seeds:
        log("These come from the committed results, and were not trained here:")
    for model, numbers in seeds.items():
        log(f"  {model}: seed {', '.join(numbers)}")
    log("To reproduce them afresh, add --out with a new folder.")


def _listed(lines: Sequence[str]) -> str:
    more = [f"and {len(lines) - MOST_LISTED} more"] if len(lines) > MOST_LISTED else []
    return "".join(f"\n  {line}" for line in [*lines[:MOST_LISTED], *more])
