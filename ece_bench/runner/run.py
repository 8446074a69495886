"""Run an experiment: only what is missing, here or on Slurm."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ece_bench.errors import InputError
from ece_bench.runner import resources
from ece_bench.runner.cell import Cell, cell_status
from ece_bench.runner.committed import announce_done
from ece_bench.runner.display import Display, log
from ece_bench.runner.earlier import cells_to_run
from ece_bench.runner.local import run_locally
from ece_bench.runner.plan import Plan, plan_experiment
from ece_bench.runner.store import StoredCell, folder_name, read_cell
from ece_bench.runner.twins import copy_twins


@dataclass(frozen=True)
class RunResult:
    folder: Path
    # The finished cells, earlier ones included. After `dev_only`, their records hold no test score.
    cells: list[StoredCell]
    # The cause of each failure, by a label such as "dualcor seed 0".
    failures: dict[str, str]


def run_experiment(
    experiment: str | Path,
    *,
    jobs: int | None = None,
    threads: int | None = None,
    device: str = "auto",
    replace: bool = False,
    slurm: Mapping[str, Any] | None = None,
    **selection: Any,
) -> RunResult:
    """`ece-bench run`. `selection` is what `plan_experiment` takes; `slurm`, sbatch's options."""
    resources.check_device(device)
    if any(count is not None and count < 1 for count in (jobs, threads)):
        raise InputError("--jobs and --threads must be at least 1.")
    plan = plan_experiment(experiment, **selection)
    announce(plan)
    cells = cells_to_run(plan, replace)
    missing = {cell.path for cell in cells}
    announce_done(plan, [cell for cell in plan.cells if cell.path not in missing])
    if cells:
        plan.folder.mkdir(parents=True, exist_ok=True)
    if cells and not replace:
        cells = copy_twins(cells, plan)

    failures: dict[str, str] = {}
    if cells and slurm is not None:
        from ece_bench.runner.slurm import run_on_slurm

        with Display(len(cells)) as display:
            failures = run_on_slurm(
                cells,
                plan.folder,
                slurm,
                device=device,
                threads=threads or 1,
                jobs=jobs,
                display=display,
            )
    elif cells:
        gpus, by_encoder = resources.find_gpus(device), defaultdict(list)
        for cell in cells:
            by_encoder[cell.profile.encoder].append(cell)
        with Display(len(cells)) as display:
            for encoder, group in by_encoder.items():
                slots = resources.assign_slots(
                    encoder.kind,
                    resources.worker_gb(encoder),
                    cores=resources.usable_cores(),
                    memory=resources.memory_gb(),
                    gpus=gpus,
                    jobs=jobs and min(jobs, len(group)),
                    threads=threads,
                )[: len(group)]
                devices = ", ".join(dict.fromkeys(slot.device for slot in slots))
                log(f"Cells to run: {len(group)}, {len(slots)} at a time, on {devices}.")
                failures |= run_locally(group, slots, display)
    finished = [_stored(cell) for cell in plan.cells if cell_status(cell).state == "done"]
    return RunResult(plan.folder, finished, failures)


def announce(plan: Plan) -> None:
    name, data = plan.experiment.name, plan.dataset
    dataset = f"{data.name} (synthetic)" if data.synthetic else data.name
    log(f"{name}: dataset {dataset}, profile {plan.cells[0].profile.name}, into {plan.folder}")
    if plan.folder.name != folder_name(name):
        plain = plan.folder.with_name(folder_name(name))
        log(f"{plain} is for another dataset's cells, so these go to {plan.folder}.")


def _stored(cell: Cell) -> StoredCell:
    stored = read_cell(cell.path)
    if cell.dev_only:
        stored.record.scores.pop("test", None)
    return stored
