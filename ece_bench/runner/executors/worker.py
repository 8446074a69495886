"""A fresh process for each cell, so that its crash, memory and random state are its own."""

import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection

from filelock import Timeout
from loky.backend import get_context

from ece_bench.errors import InputError, TrainingError
from ece_bench.helpers.console import log
from ece_bench.helpers.environment import environment_variable
from ece_bench.helpers.memory import HUGE_PAGES, keep_freed_memory
from ece_bench.helpers.progress import Progress
from ece_bench.helpers.redaction import redact
from ece_bench.model_import import base_search_path
from ece_bench.runner.cell import Cell, cell_status
from ece_bench.runner.display import Display, Outcome
from ece_bench.runner.executors.slots import Slot
from ece_bench.runner.import_log import ImportLog
from ece_bench.runner.store import cell_lock
from ece_bench.runner.training import train_cell

REPORT_SECONDS = 0.2
EXIT_SECONDS = 20
_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "RAYON_NUM_THREADS",
)


class Worker:
    """The runner's handle on the process that makes `cell`.

    With `wait`, the worker waits for another runner that holds the cell's lock.
    """

    def __init__(self, cell: Cell, slot: Slot, *, wait: bool) -> None:
        self.cell, self.slot, self._secrets = cell, slot, cell.secrets()
        self._outcome: Outcome | None = None
        self._unfinished_line = b""
        self._messages, their_messages = multiprocessing.Pipe()
        self._output, their_output = multiprocessing.Pipe(duplex=False)
        environment = {
            "TQDM_MININTERVAL": "10",  # Each redrawing of a download's bar becomes a line.
            **HUGE_PAGES,
            **os.environ,
            **dict.fromkeys(_THREAD_VARIABLES, str(slot.threads)),
            # So that the order of a set of strings follows from the seed too.
            "PYTHONHASHSEED": str(cell.config.seed),
            "PYTHONIOENCODING": "utf-8:backslashreplace",
            "PYTHONUNBUFFERED": "1",
        }
        # Unlike multiprocessing's own, loky's processes do not run the user's script again.
        self._process = get_context("loky").Process(
            target=_work,
            args=(cell, slot, wait, base_search_path(), their_messages, their_output),
            env=environment,
        )
        # Without it, a user's `random.py` in the working folder would break the new process.
        with their_messages, their_output, environment_variable("PYTHONSAFEPATH", "1"):
            self._process.start()

    @property
    def pipes(self) -> list[Connection]:
        """What becomes readable when `poll` has something to do."""
        return [self._messages, self._output]

    def poll(self, display: Display) -> Outcome | None:
        """Relay what the worker has printed and reported. Return its outcome once it has ended."""
        if has_ended := self._process.exitcode is not None:
            self.stop()  # Processes that the model started may still hold the pipes.
        self._relay_output(to_the_end=has_ended)
        with suppress(EOFError, OSError):
            while self._messages.poll():
                message = self._messages.recv()
                if isinstance(message, Outcome):
                    texts = (redact(text, self._secrets) for text in message[1:])
                    self._outcome = Outcome(message.state, next(texts)[:2000], next(texts))
                else:
                    display.progress(self.cell, redact(message[0], self._secrets), *message[1:])
        return (self._outcome or _crash(self._process.exitcode)) if has_ended else None

    def stop(self) -> None:
        """Kill the worker and every process that it started."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        if self._process.exitcode is None:  # It may not have made its process group yet.
            os.kill(self._process.pid, signal.SIGKILL)
        self._process.join()

    def _relay_output(self, *, to_the_end: bool) -> None:
        # One read empties a pipe, which holds at most 1 MB.
        chunk = os.read(self._output.fileno(), 2**20) if self._output.poll() else b""
        printed = self._unfinished_line + chunk + b"\n" * to_the_end
        *lines, self._unfinished_line = printed.split(b"\n")
        for line in lines:
            if text := redact(line.decode(errors="replace"), self._secrets).strip():
                log(f"{self.cell.label}: {text.splitlines()[-1]}")  # A bar redraws after a \r.


def _crash(status: int) -> Outcome:
    if status >= 0:
        return Outcome("failed", f"The worker exited with status {status}.")
    hint = " If memory ran out, lower --jobs." if status == -signal.SIGKILL else ""
    return Outcome(
        "failed", f"The worker was ended by a signal ({signal.strsignal(-status)}).{hint}"
    )


def _work(
    cell: Cell, slot: Slot, wait: bool, path: list[str], messages: Connection, output: Connection
) -> None:
    """The worker process itself."""
    os.setsid()  # Its own process group, so that what a model starts ends with it.
    threading.Thread(target=_end_with_runner, args=[messages], daemon=True).start()
    for stream in (1, 2):
        os.dup2(output.fileno(), stream)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    # From here on, the model finds Python as its own script would.
    sys.path[:] = path
    del os.environ["PYTHONSAFEPATH"]
    multiprocessing.set_start_method(None, force=True)
    keep_freed_memory()
    try:
        outcome = _make(cell, slot, wait, _reporting_to(messages))
    except (Exception, SystemExit) as error:
        is_plain = isinstance(error, InputError | TrainingError | OSError)
        cause = str(error) if is_plain else f"{type(error).__name__}: {error}"
        outcome = Outcome("failed", cause, traceback.format_exc())
    messages.send(outcome)
    # The model's exit handlers get their time, but a thread that it left cannot block the exit.
    signal.alarm(EXIT_SECONDS)


def _make(cell: Cell, slot: Slot, wait: bool, progress: Progress) -> Outcome:
    imports, lock = ImportLog(), cell_lock(cell.path)
    progress("waiting for another runner" if wait else "starting", 0, 0)
    try:
        held = lock.acquire(blocking=wait)
    except Timeout:
        return Outcome("busy")
    with held:
        status = cell_status(cell)
        if status.state == "done":
            return Outcome("found")
        if status.state == "out of date" and not cell.replace:
            raise InputError(f"Another runner has stored this cell meanwhile: {status.reason}")
        train_cell(cell, *slot, progress, imports)
        cell.failure_log.unlink(missing_ok=True)
        return Outcome("done")


def _end_with_runner(messages: Connection) -> None:
    """The runner sends nothing. However it ends, even by kill -9, its end of the pipe closes."""
    messages.poll(None)
    os.killpg(0, signal.SIGKILL)


def _reporting_to(messages: Connection) -> Progress:
    last_stage, last_time = "", 0.0

    def report(stage: str, done: int, total: int) -> None:
        nonlocal last_stage, last_time
        if stage != last_stage or done == total or time.monotonic() > last_time + REPORT_SECONDS:
            last_stage, last_time = stage, time.monotonic()
            messages.send((str(stage)[:1000], int(done), int(total)))

    return report
