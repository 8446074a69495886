"""The Slurm executor: cells run as a job array, through submitit. All nodes see the same files."""

import json
import os
import shutil
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ece_bench.errors import InputError
from ece_bench.helpers.console import log
from ece_bench.helpers.environment import environment_variable
from ece_bench.helpers.hardware import one_device
from ece_bench.runner.cell import Cell, cell_status
from ece_bench.runner.display import Display, Outcome
from ece_bench.runner.executors.local import run_in_slots
from ece_bench.runner.executors.sbatch import sbatch_options
from ece_bench.runner.executors.slots import Resources, Slot, budgets_gb

try:
    import submitit
except ImportError:
    raise InputError("--slurm needs submitit: pip install 'ece-bench[slurm]'") from None

# A job that runs out of time resumes in a new one, this many times at most.
MAX_REQUEUES = 20
LONGEST_POLL_SECONDS = 30
# submitit writes each job to a file, so settings with secrets travel in the environment instead.
SETTINGS_VARIABLE = "ECE_BENCH_SECRET_SETTINGS"


class _Job(submitit.helpers.Checkpointable):
    """Checkpointable, so a job that is preempted or runs out of time is queued again to resume."""

    def __call__(self, cell: Cell, device: str, threads: int) -> None:
        secret = json.loads(os.environ.get(SETTINGS_VARIABLE, "{}"))
        cell = replace(cell, settings=secret.get(cell.model, cell.settings))
        with Display(1) as display:
            run_in_slots([cell], [Slot(one_device(device), threads)], display)
        if display.failures:
            raise RuntimeError(display.failures[cell.label])


def job_options(
    cells: Sequence[Cell], resources: Resources, options: Mapping[str, Any]
) -> dict[str, Any]:
    """Check that `cells` can be submitted with the user's sbatch `options`, and complete those."""
    device, threads = resources.device, resources.threads or 1
    if not shutil.which("sbatch"):
        raise InputError("--slurm: there is no sbatch on this machine.")
    if ":" in device:
        raise InputError("--slurm chooses the card itself: pass --device cuda.")
    budget = max(budgets_gb(cells))
    return sbatch_options(options, memory_gb=budget + 1, threads=threads, gpu=device == "cuda")


def run_on_slurm(
    cells: Sequence[Cell],
    resources: Resources,
    display: Display,
    logs: Path,
    sbatch: dict[str, Any],
) -> None:
    """Submit `cells` with the result of `job_options`, and wait for them."""
    device, threads = resources.device, resources.threads or 1
    executor = submitit.SlurmExecutor(logs, max_num_timeout=MAX_REQUEUES)
    executor.update_parameters(
        job_name="ece-bench",
        time=sbatch.pop("time"),
        array_parallelism=resources.jobs or len(cells),
        stderr_to_stdout=True,
        additional_parameters=sbatch,
    )
    for cell in cells:
        cell.failure_log.unlink(missing_ok=True)
    secret = {cell.model: cell.settings for cell in cells if cell.secrets()}
    public = [replace(cell, settings={}) if cell.model in secret else cell for cell in cells]
    try:
        settings = json.dumps(secret, default=str)
        with environment_variable(SETTINGS_VARIABLE, settings), executor.batch():
            submitted = [executor.submit(_Job(), cell, device, threads) for cell in public]
    except submitit.core.utils.FailedJobError as error:
        raise InputError(f"Slurm refused the jobs: {str(error).strip()}") from None
    waiting = {job.job_id: cell for job, cell in zip(submitted, cells, strict=True)}
    array = submitted[0].job_id.partition("_")[0]
    pause = 1.0
    try:
        log(f"Submitted {len(cells)} cells as Slurm job {array}; logs are in {logs}.")
        while waiting:
            time.sleep(pause)
            pause = min(pause * 1.2, LONGEST_POLL_SECONDS)
            for job_id in _ended(list(waiting)):
                cell = waiting.pop(job_id)
                display.finish(cell, _outcome(cell, job_id))
    finally:
        if waiting:
            subprocess.run(["scancel", array], check=False)


def _ended(job_ids: list[str]) -> list[str]:
    # submitit asks sacct, which needs an accounting database; squeue is on every cluster.
    command = ["squeue", "--me", "--all", "--array", "--noheader", "--format=%i"]
    queue = subprocess.run(command, capture_output=True, text=True)
    queued = set(queue.stdout.split())
    return [job_id for job_id in job_ids if queue.returncode == 0 and job_id not in queued]


def _outcome(cell: Cell, job_id: str) -> Outcome:
    if cell.failure_log.exists():
        cause, _, traceback = cell.failure_log.read_text(encoding="utf-8").partition("\n")
        return Outcome("failed", cause, traceback)
    if cell_status(cell).state == "done":
        return Outcome("done")
    return Outcome("failed", f"Slurm job {job_id} ended before the cell was stored.")
