"""Cells on this machine, one worker process for each slot."""

import threading
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed

from ece_bench.runner.cell import Cell
from ece_bench.runner.display import Display
from ece_bench.runner.process import Worker
from ece_bench.runner.resources import Slot


def run_locally(cells: Sequence[Cell], slots: Sequence[Slot], display: Display) -> dict[str, str]:
    """Returns the cause of each failure, by the cell's label."""
    queue = deque((cell, False) for cell in cells)
    running: set[Worker] = set()
    failures = {}
    guard = threading.Lock()

    def serve(slot: Slot) -> None:
        while True:
            with guard:
                if not queue:
                    return
                cell, wait = queue.popleft()
                worker = Worker(cell, slot, wait=wait)
                running.add(worker)
            display.start(cell)
            outcome = worker.follow(display)
            with guard:
                running.remove(worker)
                if outcome.state == "busy" and not worker.stopped:
                    # Another runner has it: do the rest first, then wait for this one.
                    queue.append((cell, True))
            display.finish(cell, outcome.state, outcome.cause)
            if outcome.state == "failed":
                failures[cell.label] = outcome.cause

    with ThreadPoolExecutor(len(slots)) as pool:
        try:
            for served in as_completed([pool.submit(serve, slot) for slot in slots]):
                served.result()
        finally:
            with guard:
                queue.clear()
                for worker in running:
                    worker.stop()
    return failures
