"""How many workers a machine takes, and which device and threads each one gets."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from ece_bench.adapter import HasMemoryBudget
from ece_bench.config.profile import EncoderSettings
from ece_bench.helpers.hub import EncoderSize, encoder_size
from ece_bench.registry import load_model
from ece_bench.runner.cell import Cell

MAX_WORKERS_PER_GPU = 4


class Resources(NamedTuple):
    """The `--device`, `--jobs` and `--threads` of a run. None leaves the choice to the executor."""

    device: str
    jobs: int | None
    threads: int | None


class Slot(NamedTuple):
    """The device and thread count of one worker."""

    device: str
    threads: int


def budgets_gb(cells: Sequence[Cell]) -> list[float]:
    """Return the memory that each cell may need: by its model's word, or else by its encoder."""
    rows = {cell.path.parent: cell for cell in cells}
    by_encoder, by_row = cache(worker_gb), {}
    for row, cell in rows.items():
        entry = load_model(cell.adapter)
        if issubclass(entry.cls, HasMemoryBudget):
            by_row[row] = entry.cls.memory_gb(entry.configure(cell.settings))
        else:
            by_row[row] = by_encoder(cell.profile.encoder)
    return [by_row[cell.path.parent] for cell in cells]


def worker_gb(encoder: EncoderSettings) -> float:
    """Return the memory that one worker may need. docs/running.md has the measured peaks."""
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
    """Return one slot for each worker that needs `budget` GB.

    Rounding depends on the thread count, so that follows from the machine and the profile alone,
    never from `jobs` or the number of cells left.
    """
    fitting = max(1, min(cores, int(memory // budget)))
    if threads is None:
        # Only fine-tuning gains from the cores that memory leaves idle.
        threads = cores // fitting if kind == "finetuned" and not gpus else 1
    most = max(1, min(fitting, cores // threads))
    room = {
        card: min(MAX_WORKERS_PER_GPU, max(1, int(size // budget))) for card, size in gpus.items()
    }
    turns = range(MAX_WORKERS_PER_GPU)
    devices = [card for turn in turns for card in room if turn < room[card]] or ["cpu"] * most
    count = jobs or min(most, len(devices))
    return [Slot(devices[index % len(devices)], threads) for index in range(count)]
