"""What a run shows on stderr: a live bar for each worker, or plain lines without a terminal."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Self

from rich.progress import TaskID

from ece_bench.cli.terminal import printable, progress_bars, stderr
from ece_bench.runner.cell import Cell
from ece_bench.runner.store import read_cell

LOG_SECONDS = 30


def log(message: str) -> None:
    with suppress(OSError):  # a log on a full disk must not stop the training
        stderr.print(printable(message), soft_wrap=True)


@dataclass
class _Running:
    bar: TaskID
    started: float
    # The step count and time from which the pace is measured.
    origin: tuple[int, float] = (0, 0.0)
    done: int = 0
    total: int = -1
    logged: float = 0.0


class Display:
    def __init__(self, cells: int) -> None:
        self.cells, self.finished = cells, 0
        self.guard = threading.Lock()
        self.bars = progress_bars()
        self.overall = self.bars.add_task("cells", total=cells)
        self.running: dict[str, _Running] = {}

    def __enter__(self) -> Self:
        self.bars.start()
        return self

    def __exit__(self, *error: object) -> None:
        if not self.bars.disable:
            self.bars.stop()

    def start(self, cell: Cell) -> None:
        bar = self.bars.add_task(printable(cell.label), total=None)
        self.running[cell.label] = _Running(bar, time.monotonic())

    def progress(self, cell: Cell, stage: str, done: int, total: int) -> None:
        state, now = self.running[cell.label], time.monotonic()
        if total != state.total or done < state.done:
            state.origin = done, now
            self.bars.reset(state.bar, total=total or None, completed=done)
        state.done, state.total = done, total
        title = f"{cell.label}: {stage}"
        self.bars.update(state.bar, description=printable(title), completed=done)
        if self.bars.disable and (not state.logged or now > state.logged + LOG_SECONDS):
            state.logged = now
            steps, seconds = done - state.origin[0], now - state.origin[1]
            count = f", {done}/{total}" if total else ""
            left = f", {_clock(seconds / steps * (total - done))} left" if steps and total else ""
            log(title + count + left)

    def finish(self, cell: Cell, outcome: str, cause: str = "") -> None:
        state = self.running.pop(cell.label, None)
        if state:
            self.bars.remove_task(state.bar)
        if outcome in ("busy", "stopped"):
            return
        if outcome == "failed":
            details = f" (see {cell.failure_log})" if cell.failure_log.exists() else ""
            message = f"failed: {cause}{details}"
        elif outcome == "found":
            message = "made by another runner"
        else:
            record = read_cell(cell.path).record
            dev_f1 = record.scores["dev"]["strict"]["ece"]["f1"]
            message = f"done in {_clock(record.timings.wall_seconds)}, dev ECE F1 {dev_f1:.2f}"
        with self.guard:
            self.finished += 1
            self.bars.advance(self.overall)
            log(f"[{self.finished}/{self.cells}] {cell.label}: {message}")


def _clock(seconds: float) -> str:
    return str(timedelta(seconds=round(max(0, seconds))))
