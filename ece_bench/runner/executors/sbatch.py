"""The options of sbatch(1) for a job: ours, unless the user's replace or exclude them."""

import math
import re
from collections.abc import Mapping
from typing import Any

from ece_bench.errors import InputError

DEFAULT_MINUTES = 240
# sbatch takes one option of each group, at most.
_MEMORY = ("mem", "mem-per-cpu", "mem-per-gpu")
_CORES = ("cpus-per-task", "cpus-per-gpu")
_GPUS = ("gpus", "gpus-per-node", "gpus-per-task", "gpus-per-socket")


def sbatch_options(
    given: Mapping[str, Any], *, memory_gb: float, threads: int, gpu: bool
) -> dict[str, Any]:
    """`given`, with defaults for what it leaves open, and `time` in whole minutes."""
    options = {key.lstrip("-").replace("_", "-"): value for key, value in given.items()}
    for group, default in ((_MEMORY, f"{math.ceil(memory_gb)}G"), (_CORES, threads)):
        if len(chosen := [key for key in group if key in options]) > 1:
            raise InputError(f"--sbatch: {' and '.join(chosen)} exclude each other.")
        if not chosen:
            options[group[0]] = default
    resources = str(options.get("gres", ""))
    if gpu and "gpu" not in resources and options.keys().isdisjoint(_GPUS):
        options["gres"] = f"{resources},gpu:1".lstrip(",")
    return options | {"time": minutes(options.get("time", DEFAULT_MINUTES))}


def minutes(time: object) -> int:
    """A time limit in any of sbatch's forms, rounded up; 0 is no limit.

    submitit needs a number, to tell a timeout from a preemption when it requeues a job.
    """
    text = str(time)
    if text.lower() in ("infinite", "unlimited"):
        return 0
    match = re.fullmatch(r"(?:(\d+)-)?(\d+(?::\d+){0,2})", text)
    if not match:
        raise InputError(
            f"--sbatch time={text}: expected minutes, hours:minutes:seconds or days-hours."
        )
    fields = [int(field) for field in match[2].split(":")]
    starts_with_hours = match[1] is not None or len(fields) == 3
    units = (3600, 60, 1) if starts_with_hours else (60, 1)
    seconds = sum(field * unit for field, unit in zip(fields, units, strict=False))
    return int(match[1] or 0) * 24 * 60 + math.ceil(seconds / 60)
