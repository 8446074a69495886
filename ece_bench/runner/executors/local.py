"""The local executor: cells run on this machine, in one worker process for each slot."""

from collections import defaultdict, deque
from collections.abc import Sequence
from multiprocessing import connection

from ece_bench.helpers import hardware
from ece_bench.helpers.console import log
from ece_bench.runner.cell import Cell
from ece_bench.runner.display import Display
from ece_bench.runner.executors.slots import Resources, Slot, assign_slots, budgets_gb
from ece_bench.runner.executors.worker import Worker

POLL_SECONDS = 1.0


def run_locally(cells: Sequence[Cell], resources: Resources, display: Display) -> None:
    """Run `cells`, in groups that share a kind of encoder and a memory budget."""
    gpus, groups = hardware.find_gpus(resources.device), defaultdict(list)
    for cell, budget in zip(cells, budgets_gb(cells), strict=True):
        groups[cell.profile.encoder.kind, budget].append(cell)
    for (kind, budget), group in groups.items():
        slots = assign_slots(
            kind,
            budget,
            cores=hardware.usable_cores(),
            memory=hardware.memory_gb(),
            gpus=gpus,
            jobs=resources.jobs and min(resources.jobs, len(group)),
            threads=resources.threads,
        )[: len(group)]
        devices = ", ".join(dict.fromkeys(slot.device for slot in slots))
        log(f"Cells to run: {len(group)}, {len(slots)} at a time, on {devices}.")
        run_in_slots(group, slots, display)


def run_in_slots(cells: Sequence[Cell], slots: Sequence[Slot], display: Display) -> None:
    """Keep a worker in each slot until every cell has an outcome."""
    queue, idle = deque((cell, False) for cell in cells), deque(slots)
    running: list[Worker] = []
    try:
        while queue or running:
            while queue and idle:
                cell, wait = queue.popleft()
                running.append(Worker(cell, idle.popleft(), wait=wait))
                display.start(cell)
            connection.wait([pipe for worker in running for pipe in worker.pipes], POLL_SECONDS)
            for worker in running.copy():
                if outcome := worker.poll(display):
                    running.remove(worker)
                    idle.append(worker.slot)
                    display.finish(worker.cell, outcome)
                    if outcome.state == "busy":  # Do the rest first, then wait for this one.
                        queue.append((worker.cell, True))
            display.heartbeat()
    finally:
        for worker in running:
            worker.stop()
