"""A fresh process for each cell: its crash, its memory and its random state are its own."""

import json
import os
import pickle
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from typing import NamedTuple

from ece_bench.runner.cell import Cell
from ece_bench.runner.display import Display, log
from ece_bench.runner.resources import Slot
from ece_bench.runner.worker import MARK

_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "RAYON_NUM_THREADS",
)


class Outcome(NamedTuple):
    # done, found (another runner made it), busy (one is making it), failed or stopped
    state: str
    cause: str = ""
    traceback: str = ""


class Worker:
    def __init__(self, cell: Cell, slot: Slot, *, wait: bool) -> None:
        self.cell, self.job, self.stopped = cell, (cell, slot, wait), False
        environment = {
            "TQDM_MININTERVAL": "10",  # each redrawing of a download's bar becomes a line
            "CUBLAS_WORKSPACE_CONFIG": ":4096:8",  # what cuBLAS needs to be deterministic
            **os.environ,
            **dict.fromkeys(_THREAD_VARIABLES, str(slot.threads)),
            # So that the order of a set of strings follows from the seed too.
            "PYTHONHASHSEED": str(cell.config.seed),
            "PYTHONIOENCODING": "utf-8:backslashreplace",
            "PYTHONPATH": os.pathsep.join(path or "." for path in sys.path),
        }
        self.process = subprocess.Popen(
            [sys.executable, "-Pum", "ece_bench.runner.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=environment,
            # Its own process group, so that what a model starts ends with it.
            start_new_session=True,
        )

    def follow(self, display: Display) -> Outcome:
        """Relay the worker's output until it ends, and record a failure beside the cell."""
        stdin, stdout = self.process.stdin, self.process.stdout
        assert stdin and stdout
        outcome = None
        reaper = threading.Thread(target=self._reap)
        reaper.start()
        with suppress(BrokenPipeError), stdout, stdin:
            pickle.dump(self.job, stdin)
            stdin.flush()
            for line in stdout:
                printed, _, message = line.decode(errors="replace").partition(MARK)
                if printed.strip():
                    log(f"{self.cell.label}: {printed.strip().splitlines()[-1]}")
                if message.endswith("]\n"):
                    kind, *values = json.loads(message)
                    if kind == "progress":
                        display.progress(self.cell, *values)
                    else:
                        outcome = Outcome(*values)
        reaper.join()
        outcome = outcome or self._silent_end()
        if outcome.state == "failed":
            record_failure(self.cell, outcome)
        return outcome

    def stop(self) -> None:
        self.stopped = True
        self._kill_group()

    def _reap(self) -> None:
        # A child that outlived the worker would hold its output open for ever.
        self.process.wait()
        self._kill_group()

    def _kill_group(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)

    def _silent_end(self) -> Outcome:
        code = self.process.returncode
        if self.stopped:
            return Outcome("stopped")
        if code >= 0:
            return Outcome("failed", f"The worker exited with status {code}.")
        hint = " If memory ran out, lower --jobs." if code == -signal.SIGKILL else ""
        return Outcome(
            "failed", f"The worker was ended by a signal ({signal.strsignal(-code)}).{hint}"
        )


def record_failure(cell: Cell, outcome: Outcome) -> None:
    with suppress(OSError):  # a full disk may be the very cause
        cell.path.parent.mkdir(parents=True, exist_ok=True)
        log = f"{outcome.cause}\n{outcome.traceback}"
        cell.failure_log.write_text(log, encoding="utf-8", errors="backslashreplace")
