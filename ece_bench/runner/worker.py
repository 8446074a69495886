"""The process that makes one cell. `process.py` starts it.

Its job arrives on stdin, which the runner then keeps open; all that it prints goes to the runner.
"""

import json
import os
import pickle
import shutil
import signal
import sys
import threading
import time
import traceback
from typing import Any

from filelock import Timeout

from ece_bench.errors import InputError, TrainingError
from ece_bench.memory import keep_freed_memory
from ece_bench.runner.cell import Cell, cell_status
from ece_bench.runner.resources import Slot
from ece_bench.runner.store import beside, cell_lock

# Begins a line for the runner, among whatever the model prints.
MARK = "\x00ece-bench "
REPORT_SECONDS = 0.2


def send(kind: str, *values: Any) -> None:
    os.write(1, f"{MARK}{json.dumps([kind, *values], default=int)}\n".encode())


class ThrottledProgress:
    def __init__(self) -> None:
        self.stage, self.sent = "", 0.0

    def __call__(self, stage: str, done: int, total: int) -> None:
        if stage != self.stage or done == total or time.monotonic() > self.sent + REPORT_SECONDS:
            self.stage, self.sent = stage, time.monotonic()
            send("progress", str(stage)[:200], done, total)


def make(cell: Cell, slot: Slot, wait: bool) -> str:
    """Returns "done", "found" if another runner made it, or "busy" if one is making it."""
    lock = cell_lock(cell.path)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        if not wait:
            return "busy"
        send("progress", "waiting for another runner", 0, 0)
        lock.acquire()
    try:
        status = cell_status(cell)
        if status.state == "done":
            return "found"
        if status.state == "out of date" and not cell.replace:
            raise InputError(f"Another runner has stored this cell meanwhile: {status.reason}")
        from ece_bench.runner.training import train_cell

        train_cell(cell, slot, ThrottledProgress())
        cell.failure_log.unlink(missing_ok=True)
        for work_dir in cell.path.parent.glob(beside(cell.path, "work-*").name):
            shutil.rmtree(work_dir, ignore_errors=True)
        return "done"
    finally:
        lock.release()


def die_with_runner() -> None:
    """However the runner ends, even by kill -9, its end of stdin closes."""
    lifeline = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def watch() -> None:
        os.read(lifeline, 1)
        os.killpg(os.getpid(), signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()


def main() -> None:
    job = pickle.load(sys.stdin.buffer)
    die_with_runner()
    keep_freed_memory()
    try:
        send("outcome", make(*job), "", "")
    except (Exception, SystemExit) as error:
        is_plain = isinstance(error, InputError | TrainingError | OSError)
        cause = str(error) if is_plain else f"{type(error).__name__}: {error}"
        send("outcome", "failed", cause[:2000], traceback.format_exc())
    # Unloading torch takes most of a second, and a model's stray thread would block the exit.
    os._exit(0)


if __name__ == "__main__":
    main()
