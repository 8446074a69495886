"""Finished cells that came with the repository, which must not pass for a user's own run."""

import shutil
import subprocess
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from ece_bench.runner.cell import Cell
from ece_bench.runner.display import log
from ece_bench.runner.plan import Plan
from ece_bench.runner.record import RUN_FILE


def committed(folder: Path) -> set[Path]:
    """The cells under `folder` that git tracks and that are unchanged."""

    def listed(*options: str) -> set[Path]:
        # Without fsmonitor, which a repository's own config could point at a program.
        command = ["git", "-c", "core.fsmonitor=", "-C", str(folder), "ls-files", "-z", *options]
        names = subprocess.run(command, capture_output=True).stdout.decode(errors="replace")
        return {(folder / name).parent for name in names.split("\0") if name.endswith(RUN_FILE)}

    return listed() - listed("--modified") if folder.is_dir() and shutil.which("git") else set()


def announce_done(plan: Plan, done: Sequence[Cell]) -> None:
    if not done:
        return
    log(f"{len(done)} of {len(plan.cells)} cells are already done in {plan.folder}.")
    in_git, seeds = committed(plan.folder), defaultdict(list)
    for cell in done:
        if cell.path in in_git:
            seeds[cell.model].append(str(cell.config.seed))
    if seeds:
        log("These come from the committed results, and were not trained here:")
    for model, numbers in seeds.items():
        log(f"  {model}: seed {', '.join(numbers)}")
    log("To reproduce them afresh, add --out with a new folder.")
