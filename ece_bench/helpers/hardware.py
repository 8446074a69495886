"""This machine's cores, memory and GPUs, and what a process has used of them."""

import logging
import os
import platform
import re
import resource
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from ece_bench.errors import InputError

# `init` raises with the reason when there is no card that torch can use.
_LIST_GPUS = (
    "from torch import cuda\n"
    "cuda.init()\n"
    "print(*(cuda.get_device_properties(i).total_memory for i in range(cuda.device_count())))"
)


def usable_cores() -> int:
    """Count the cores that CPU affinity and a container's quota leave."""
    from loky import cpu_count

    return cpu_count()


def memory_gb() -> float:
    """Return the memory of this machine or container."""
    size = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    with suppress(OSError, ValueError):  # no container, or "max"
        size = min(size, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return size / 2**30


def check_device(device: str) -> None:
    """Refuse a `--device` value of the wrong form."""
    if not re.fullmatch(r"auto|cpu|cuda|cuda:\d+(,cuda:\d+)*", device):
        raise InputError(f"--device {device!r}: expected auto, cpu, cuda or cuda:0,cuda:1,...")


def find_gpus(device: str) -> dict[str, float]:
    """Return the GPUs that `--device` names, each with its memory in GB."""
    if device == "cpu" or (device == "auto" and not shutil.which("nvidia-smi")):
        return {}
    # Asked in another process, so that the runner holds no memory on a card.
    asked = subprocess.run([sys.executable, "-Pc", _LIST_GPUS], capture_output=True, text=True)
    cards = {f"cuda:{i}": int(size) / 2**30 for i, size in enumerate(asked.stdout.split())}
    reason = "" if cards else asked.stderr.strip().rpartition("\n")[2].split(": ", 1)[-1]
    if device == "auto" and not cards:
        logging.getLogger(__name__).warning(f"Using the CPU, as torch can use no GPU. {reason}")
    if device == "auto" or (device == "cuda" and cards):
        return cards
    if not set(device.split(",")) <= set(cards):
        found = ", ".join(cards) or "no GPU"
        raise InputError(f"--device {device}: torch finds {found} here. {reason}".strip())
    return {name: cards[name] for name in device.split(",")}


def one_device(device: str) -> str:
    """Return the first device that `--device` names. Refuse one that is not here."""
    check_device(device)
    return next(iter(find_gpus(device)), "cpu")


def describe(device: str, threads: int) -> dict[str, Any]:
    """Describe this machine for a stored result, with no host name or path."""
    found = {
        "system": f"{platform.system()} {platform.machine()}",
        "cpu": _linux_fact("cpuinfo", "model name") or platform.processor(),
        "cores": usable_cores(),
        "memory_gb": round(memory_gb(), 1),
        "device": device.partition(":")[0],
        "threads": threads,
    }
    if device.startswith("cuda") and "torch" in sys.modules:
        found["gpu"] = sys.modules["torch"].cuda.get_device_name(device)
    return found


def core_seconds() -> float:
    """Return the processor time of this process and its finished children."""
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def peak_memory_mb() -> float:
    """Return the peak resident memory of this process."""
    # On Linux ru_maxrss starts from the parent's peak; VmHWM is this process's own.
    if own := _linux_fact("self/status", "VmHWM"):
        return int(own.split()[0]) / 2**10
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit


def _linux_fact(file: str, key: str) -> str | None:
    path = Path("/proc", file)
    match = path.exists() and re.search(rf"^{key}\s*:\s*(.+)$", path.read_text(), re.MULTILINE)
    return match[1] if match else None
