"""What made a cell: code, libraries and hardware. Never a path or a host name."""

import hashlib
import importlib.util
import os
import platform
import re
import resource
import sys
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from ece_bench.runner.resources import memory_gb, usable_cores
from ece_bench.version import __version__

_PACKAGES = ("ece_bench", "ece_baselines", "ece_experiments", "dualcor")
_LIBRARIES = ("torch", "transformers", "pytorch-crf", "scikit-learn", "numpy", "scipy")


@cache
def code_digest() -> str:
    """Tells apart two states of the code that share a version number."""
    digest = hashlib.sha256()
    for package in _PACKAGES:
        spec = importlib.util.find_spec(package)
        assert spec and spec.origin
        for path in sorted(Path(spec.origin).parent.rglob("*")):
            if path.suffix in (".py", ".yaml", ".jsonl"):
                digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def versions() -> dict[str, str]:
    found = {"ece-bench": __version__, "code": code_digest(), "python": platform.python_version()}
    for library in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            found[library] = metadata.version(library)
    return found


def hardware(device: str, threads: int) -> dict[str, Any]:
    found = {
        "system": f"{platform.system()} {platform.machine()}",
        "cpu": _linux_fact("cpuinfo", "model name") or platform.processor(),
        "cores": usable_cores(),
        "memory_gb": round(memory_gb(), 1),
        "device": device.partition(":")[0],
        "threads": threads,
    }
    # These move a cell's time and memory, though not its scores.
    if preloaded := os.environ.get("LD_PRELOAD", "").replace(":", " ").split():
        found["preloaded"] = " ".join(Path(library).name for library in preloaded)
    if kernels := os.environ.get("ONEDNN_PRIMITIVE_CACHE_CAPACITY"):
        found["kernel_cache"] = kernels
    if device.startswith("cuda") and "torch" in sys.modules:
        found["gpu"] = sys.modules["torch"].cuda.get_device_name(device)
    return found


def core_seconds() -> float:
    """Processor time of this process and its finished children."""
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def peak_memory_mb() -> float:
    # On Linux ru_maxrss starts from the parent's peak; VmHWM is this process's own.
    if own := _linux_fact("self/status", "VmHWM"):
        return int(own.split()[0]) / 2**10
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit


def _linux_fact(file: str, key: str) -> str | None:
    path = Path("/proc", file)
    match = path.exists() and re.search(rf"^{key}\s*:\s*(.+)$", path.read_text(), re.MULTILINE)
    return match[1] if match else None
