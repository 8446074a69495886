"""Running an experiment: train the cells that are missing, here or on Slurm."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from ece_bench.adapter import MakesRequests
from ece_bench.errors import InputError
from ece_bench.helpers.console import log
from ece_bench.helpers.hardware import check_device
from ece_bench.registry import load_model
from ece_bench.results.reading import StoredCell, read_cell
from ece_bench.runner.cell import cell_status
from ece_bench.runner.display import Display
from ece_bench.runner.earlier import cells_to_run, mark_for_redoing
from ece_bench.runner.executors.local import run_locally
from ece_bench.runner.executors.slots import Resources
from ece_bench.runner.plan import Plan, plan_experiment
from ece_bench.runner.store import folder_name


@dataclass(frozen=True)
class RunResult:
    """What a run left in its experiment's folder."""

    folder: Path
    # The finished cells, earlier ones included. After `dev_only`, their records hold no test score.
    cells: list[StoredCell] = field(repr=False)
    # The cause of each failure, by a label such as "dualcor seed 0".
    failures: dict[str, str]


def run_experiment(
    experiment: str | Path,
    *,
    jobs: int | None = None,
    threads: int | None = None,
    device: str = "auto",
    replace: bool = False,
    force: bool = False,
    update_reference: bool = False,
    slurm: Mapping[str, Any] | None = None,
    **selection: Any,
) -> RunResult:
    """Do what `ece-bench run` does, with its options as arguments.

    `selection` is passed to `plan_experiment`. With `slurm`, a mapping of sbatch options, the
    cells are submitted to Slurm.
    """
    check_device(device)
    if any(count is not None and count < 1 for count in (jobs, threads)):
        raise InputError("--jobs and --threads must be at least 1.")
    plan = plan_experiment(experiment, **selection)
    announce(plan)
    cells = cells_to_run(plan, replacing=replace, force=force, update_reference=update_reference)
    if done := len(plan.cells) - len(cells):
        log(f"{done} of {len(plan.cells)} cells are already done; --force trains them again.")

    resources = Resources(device, jobs, threads)
    execute: Callable[..., None] = run_locally
    if cells and slurm is not None:
        from ece_bench.runner.executors.slurm import job_options, run_on_slurm

        sbatch = job_options(cells, resources, slurm)
        execute = partial(run_on_slurm, logs=plan.folder / ".slurm", sbatch=sbatch)
    if force:
        mark_for_redoing(cells)
    with Display(len(cells)) as display:
        if cells:
            execute(cells, resources, display)
    return _result(plan, display.failures)


def announce(plan: Plan) -> None:
    """Log the dataset, profile and folder of a run, and the requests that it will make."""
    name, data = plan.experiment.name, plan.dataset
    dataset = f"{data.name} (synthetic)" if data.synthetic else data.name
    log(f"{name}: dataset {dataset}, profile {plan.cells[0].profile.name}, into {plan.folder}")
    if plan.folder.name != folder_name(name):
        plain = plan.folder.with_name(folder_name(name))
        log(f"{plain} is for another dataset's cells, so these go to {plan.folder}.")
    for row, requests in _requests_by_row(plan).items():
        log(f"{row} will make {requests:,} request{'s' * (requests != 1)}.")


def _requests_by_row(plan: Plan) -> Counter[str]:
    """The requests of the unfinished cells, for each model that is behind a server."""
    requests = Counter[str]()
    entries = {spec: load_model(spec) for spec in {cell.adapter for cell in plan.cells}}
    for cell in plan.cells:
        entry = entries[cell.adapter]
        if issubclass(entry.cls, MakesRequests) and cell_status(cell).state != "done":
            data = cell.variant.apply(plan.dataset)
            texts = [e.unlabelled() for split in cell.splits for e in cell.examples(data, split)]
            adapter: Any = entry.build(cell.settings, cell.context(data))
            count = adapter.count_requests(cell.examples(data, "train"), texts)
            requests[cell.model + cell.variant.suffix] += count
    return requests


def _result(plan: Plan, failures: dict[str, str]) -> RunResult:
    finished = []
    for cell in plan.cells:
        if cell.label in failures:
            continue
        state, reason = cell_status(cell)
        if state != "done":
            failures[cell.label] = f"It went out of date during this run: {reason}"
            continue
        finished.append(read_cell(cell.path))
        if cell.dev_only:
            finished[-1].record.scores.pop("test", None)
    return RunResult(plan.folder, finished, failures)
