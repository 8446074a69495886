"""How many workers a machine takes, and which device and threads each one gets."""

import logging
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from loky import cpu_count

from ece_bench.errors import InputError
from ece_bench.hub import EncoderSize, encoder_size
from ece_bench.profile import EncoderSettings

MOST_WORKERS_A_CARD = 4
# `init` raises with the reason when there is no card that torch can use.
_LIST_GPUS = (
    "from torch import cuda\n"
    "cuda.init()\n"
    "print(*(cuda.get_device_properties(i).total_memory for i in range(cuda.device_count())))"
)


class Slot(NamedTuple):
    device: str
    threads: int


def usable_cores() -> int:
    """Within CPU affinity and a container's quota."""
    return cpu_count()


def memory_gb() -> float:
    size = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    with suppress(OSError, ValueError):  # no container, or "max"
        size = min(size, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return size / 2**30


def check_device(device: str) -> None:
    if not re.fullmatch(r"auto|cpu|cuda|cuda:\d+(,cuda:\d+)*", device):
        raise InputError(f"--device {device!r}: expected auto, cpu, cuda or cuda:0,cuda:1,...")


def find_gpus(device: str) -> dict[str, float]:
    """The cards that `--device` stands for, each with its memory in GB."""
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
    """The first device that a `--device` value stands for; one that is not here is refused."""
    check_device(device)
    return next(iter(find_gpus(device)), "cpu")


def worker_gb(encoder: EncoderSettings) -> float:
    """What one worker may need, in memory or on a card. docs/running.md has the measured peaks."""
    if encoder.kind == "scratch":
        return 1
    size, base = encoder_size(str(encoder.name)), EncoderSize()
    weights = 4 * size.parameters / 2**30
    if encoder.kind == "frozen":
        return 3.5 + weights
    # Weights, gradients, two moments, the best epoch's copy and the one being saved.
    activations = 5.5 * (size.layers * size.width) / (base.layers * base.width)
    return 6 * weights + activations


def assign_slots(
    kind: str,
    budget: float,
    *,
    cores: int,
    memory: float,
    gpus: dict[str, float],
    jobs: int | None = None,
    threads: int | None = None,
) -> Sequence[Slot]:
    """One slot for each worker that needs `budget` GB.

    Float sums depend on the thread count, so it follows from the machine and the profile alone,
    never from `jobs` or the cells that are left.
    """
    fitting = max(1, min(cores, int(memory // budget)))
    if threads is None:
        # Only fine-tuning gains from the cores that memory leaves idle.
        threads = cores // fitting if kind == "finetuned" and not gpus else 1
    most = max(1, min(fitting, cores // threads))
    room = {
        card: min(MOST_WORKERS_A_CARD, max(1, int(size // budget))) for card, size in gpus.items()
    }
    turns = range(MOST_WORKERS_A_CARD)
    devices = [card for turn in turns for card in room if turn < room[card]] or ["cpu"] * most
    count = jobs or min(most, len(devices))
    return [Slot(devices[index % len(devices)], threads) for index in range(count)]
