"""Cells as a Slurm job array, through submitit. All nodes must see the same files."""

import shutil
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ece_bench.errors import InputError
from ece_bench.runner.cell import Cell, cell_status
from ece_bench.runner.display import Display, log
from ece_bench.runner.process import Outcome, Worker, record_failure
from ece_bench.runner.resources import Slot, one_device, worker_gb
from ece_bench.runner.sbatch import sbatch_options

try:
    import submitit
except ImportError:
    raise InputError("--slurm needs submitit: pip install 'ece-bench[slurm]'") from None

# A job that runs out of time resumes in a new one, this many times at most.
MAX_REQUEUES = 20
LONGEST_POLL_SECONDS = 30


class _Job(submitit.helpers.Checkpointable):
    """Checkpointable, so a job that is preempted or runs out of time is queued again to resume."""

    def __call__(self, cell: Cell, device: str, threads: int) -> None:
        slot = Slot(one_device(device), threads)
        with Display(1) as display:
            worker = Worker(cell, slot, wait=True)
            try:
                display.start(cell)
                outcome = worker.follow(display)
            finally:
                worker.stop()
            display.finish(cell, outcome.state, outcome.cause)
        if outcome.state == "failed":
            raise RuntimeError(outcome.cause)


def run_on_slurm(
    cells: Sequence[Cell],
    folder: Path,
    options: Mapping[str, Any],
    *,
    device: str,
    threads: int,
    jobs: int | None,
    display: Display,
) -> dict[str, str]:
    """Submit and wait. Returns the cause of each failure, by the cell's label."""
    if not shutil.which("sbatch"):
        raise InputError("--slurm: there is no sbatch on this machine.")
    if ":" in device:
        raise InputError("--slurm chooses the card itself: pass --device cuda.")
    budget = max(map(worker_gb, {cell.profile.encoder for cell in cells}))
    sbatch = sbatch_options(options, memory_gb=budget + 1, threads=threads, gpu=device == "cuda")
    logs = folder / ".slurm"
    executor = submitit.SlurmExecutor(logs, max_num_timeout=MAX_REQUEUES)
    executor.update_parameters(
        job_name="ece-bench",
        time=sbatch.pop("time"),
        array_parallelism=jobs or len(cells),
        stderr_to_stdout=True,
        additional_parameters=sbatch,
    )
    for cell in cells:
        cell.failure_log.unlink(missing_ok=True)
    try:
        with executor.batch():
            submitted = [executor.submit(_Job(), cell, device, threads) for cell in cells]
    except submitit.core.utils.FailedJobError as error:
        raise InputError(f"Slurm refused the jobs: {str(error).strip()}") from None
    waiting = {job.job_id: cell for job, cell in zip(submitted, cells, strict=True)}
    array = submitted[0].job_id.partition("_")[0]
    failures, pause = {}, 1.0
    try:
        log(f"Submitted {len(cells)} cells as Slurm job {array}; logs are in {logs}.")
        while waiting:
            time.sleep(pause)
            pause = min(pause * 1.2, LONGEST_POLL_SECONDS)
            for job_id in _ended(list(waiting)):
                cell = waiting.pop(job_id)
                outcome = _outcome(cell, job_id)
                display.finish(cell, outcome.state, outcome.cause)
                if outcome.state == "failed":
                    failures[cell.label] = outcome.cause
    finally:
        if waiting:
            subprocess.run(["scancel", array], check=False)
    return failures


def _ended(job_ids: list[str]) -> list[str]:
    # submitit asks sacct, which needs an accounting database; squeue is on every cluster.
    command = ["squeue", "--me", "--all", "--array", "--noheader", "--format=%i"]
    queue = subprocess.run(command, capture_output=True, text=True)
    queued = set(queue.stdout.split())
    return [job_id for job_id in job_ids if queue.returncode == 0 and job_id not in queued]


def _outcome(cell: Cell, job_id: str) -> Outcome:
    if cell_status(cell).state == "done":
        return Outcome("done")
    if cell.failure_log.exists():
        return Outcome("failed", cell.failure_log.read_text(encoding="utf-8").partition("\n")[0])
    outcome = Outcome("failed", f"Slurm job {job_id} ended before the cell was stored.")
    record_failure(cell, outcome)
    return outcome
