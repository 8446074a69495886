"""What a run does about earlier results: keep them, replace them, or refuse to mix with them."""

from collections.abc import Sequence
from dataclasses import replace

from ece_bench.errors import InputError
from ece_bench.runner.cell import Cell, cell_status, differences, shared_differences
from ece_bench.runner.display import log
from ece_bench.runner.plan import Plan, readable_cells, with_seed
from ece_bench.runner.provenance import code_digest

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


def _listed(lines: Sequence[str]) -> str:
    more = [f"and {len(lines) - MOST_LISTED} more"] if len(lines) > MOST_LISTED else []
    return "".join(f"\n  {line}" for line in [*lines[:MOST_LISTED], *more])
