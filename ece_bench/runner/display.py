"""What a run shows on stderr: a live bar for each worker, or plain lines without a terminal."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal, NamedTuple, Self

from rich.progress import TaskID

from ece_bench.helpers.console import log, progress_bars
from ece_bench.helpers.escaping import printable
from ece_bench.metrics import METRIC_LABELS
from ece_bench.results.reading import read_cell
from ece_bench.results.record import RunRecord
from ece_bench.runner.cell import Cell

LOG_SECONDS = 30
_FAULTS = {
    "unparsed": "unparsed answers",
    "unknown_labels": "unknown labels",
    "arguments_not_in_text": "arguments not in the text",
}


class Outcome(NamedTuple):
    """How an attempt ended. Another runner has made a `found` cell, and is making a `busy` one."""

    state: Literal["done", "found", "busy", "failed"]
    cause: str = ""
    traceback: str = ""


@dataclass
class _Running:
    bar: TaskID
    started: float
    logged: float
    line: str
    # The step count and time from which the pace is measured.
    origin: tuple[int, float] = (0, 0.0)
    done: int = 0
    total: int = -1


class Display:
    """The progress and outcomes of `cells` cells. Executors report to it."""

    def __init__(self, cells: int) -> None:
        self.cells, self.finished = cells, 0
        # The cause of each failure, by the cell's label.
        self.failures: dict[str, str] = {}
        self._bars = progress_bars()
        self._overall = self._bars.add_task("cells", total=cells)
        self._running: dict[str, _Running] = {}

    def __enter__(self) -> Self:
        self._bars.start()
        return self

    def __exit__(self, *error: object) -> None:
        if not self._bars.disable:
            self._bars.stop()

    def start(self, cell: Cell) -> None:
        """Show that a worker has taken `cell`."""
        bar, now = self._bars.add_task(printable(cell.label), total=None), time.monotonic()
        self._running[cell.label] = _Running(bar, now, now, f"{cell.label}: starting")

    def progress(self, cell: Cell, stage: str, done: int, total: int) -> None:
        """Take a worker's progress report."""
        state, now = self._running[cell.label], time.monotonic()
        if total != state.total or done < state.done:
            state.origin = done, now
            self._bars.reset(state.bar, total=total or None, completed=done)
        state.done, state.total, state.line = done, total, f"{cell.label}: {stage}"
        self._bars.update(state.bar, description=printable(state.line), completed=done)
        steps, seconds = done - state.origin[0], now - state.origin[1]
        if total:
            state.line += f", {done}/{total}"
        if total and steps:
            state.line += f", up to {_duration(seconds / steps * (total - done))} left"

    def heartbeat(self) -> None:
        """Without a terminal, log each worker's state every LOG_SECONDS, even a silent one's."""
        now = time.monotonic()
        for state in self._running.values():
            if self._bars.disable and now >= state.logged + LOG_SECONDS:
                state.logged = now
                log(f"{state.line} ({_duration(now - state.started)} so far)")

    def finish(self, cell: Cell, outcome: Outcome) -> None:
        """Log how an attempt ended. A failure is also written next to the cell."""
        if state := self._running.pop(cell.label, None):
            self._bars.remove_task(state.bar)
        if outcome.state == "busy":
            return
        if outcome.state == "failed":
            self.failures[cell.label] = outcome.cause
            message = f"failed: {outcome.cause}{_record_failure(cell, outcome)}"
        elif outcome.state == "found":
            message = "made by another runner"
        else:
            message = _describe(read_cell(cell.path).record, cell.splits)
        self.finished += 1
        self._bars.advance(self._overall)
        log(f"[{self.finished}/{self.cells}] {cell.label}: {message}")


def _describe(record: RunRecord, splits: Sequence[str]) -> str:
    """Give a finished cell's time, its dev score, and the faults in its answers on `splits`."""
    assert record.timings
    parts = [f"done in {_duration(record.timings.wall_seconds)}"]
    if "dev" in splits:
        metric = record.data.main_metric
        f1 = record.scores["dev"]["strict"][metric]["f1"]
        parts.append(f"dev {METRIC_LABELS[metric]} F1 {f1:.2f}")
    answers = [counts for split, counts in record.training.answers.items() if split in splits]
    for key, label in _FAULTS.items():
        if total := sum(getattr(counts, key) or 0 for counts in answers):
            parts.append(f"{label}: {total:,}")
    return ", ".join(parts)


def _record_failure(cell: Cell, outcome: Outcome) -> str:
    """Write the failure log, and say what the attempt has left."""
    with suppress(OSError):  # A full disk may be the very cause.
        cell.path.parent.mkdir(parents=True, exist_ok=True)
        content = f"{outcome.cause}\n{outcome.traceback}"
        cell.failure_log.write_text(content, encoding="utf-8", errors="backslashreplace")
    left = f" (see {cell.failure_log})" if cell.failure_log.exists() else ""
    if cell.trained_model.is_dir():
        left += f" The trained model is kept in {cell.trained_model}."
    return left


def _duration(seconds: float) -> str:
    return str(timedelta(seconds=round(max(0, seconds))))
