"""One cell (a model and a seed), and whether the results folder already holds it."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ece_bench.errors import InputError
from ece_bench.profile import Profile
from ece_bench.registry import load_model
from ece_bench.runner.identity import without_paths
from ece_bench.runner.record import (
    COUNTS_FILE,
    PREDICTIONS_FILE,
    RUN_FILE,
    CellConfig,
    RunRecord,
)
from ece_bench.runner.store import DamagedCell, beside, read_cell


@dataclass(frozen=True)
class Cell:
    path: Path
    experiment: str
    model: str
    # `adapter` and `dataset` say where to load from, so they may hold paths; `config` never does.
    adapter: str
    settings: dict[str, Any]
    profile: Profile
    config: CellConfig
    dataset: str
    # None when the corpus is not at hand; the data is then left uncompared.
    checksum: str | None
    dev_only: bool = False
    replace: bool = False

    @property
    def label(self) -> str:
        return f"{self.model} seed {self.config.seed}"

    @property
    def work_dir(self) -> Path:
        """Named after config and data, so that no other training is ever resumed."""
        key = json.dumps([self.config.model_dump(), self.checksum], sort_keys=True)
        return beside(self.path, f"work-{hashlib.sha256(key.encode()).hexdigest()[:16]}")

    @property
    def failure_log(self) -> Path:
        return beside(self.path, "failed.log")


class Status(NamedTuple):
    state: Literal["done", "pending", "out of date"]
    reason: str = ""


def cell_status(cell: Cell) -> Status:
    if not (cell.path / RUN_FILE).is_file():
        return Status("pending", "failed last time" if cell.failure_log.exists() else "")
    try:
        record = read_cell(cell.path).record
    except DamagedCell as error:
        return Status("out of date", str(error))
    changes = _changes("model", record.model, cell.model) + differences(cell, record)
    if changes:
        return Status("out of date", "; ".join(changes))
    if "test" not in record.scores and not cell.dev_only:
        return Status("pending", "scored on dev only")
    needed = [COUNTS_FILE, PREDICTIONS_FILE] if "test" in record.scores else [COUNTS_FILE]
    missing = [name for name in needed if not (cell.path / name).is_file()]
    return Status("pending", f"{missing[0]} is missing") if missing else Status("done")


def differences(cell: Cell, record: RunRecord) -> list[str]:
    """How the config and data of a stored cell differ from those wanted."""
    stored, wanted = record.config, cell.config
    changes = _changes("adapter", stored.adapter, wanted.adapter) or _changes(
        "adapter version", stored.adapter_version, wanted.adapter_version
    )
    settings = stored.settings
    if not changes and settings != wanted.settings:
        # Read through today's classes, so that a field added with a default voids nothing.
        with suppress(InputError):
            entry = load_model(cell.adapter)
            settings = entry.configure(entry.complete_stored(settings)).model_dump(mode="json")
    return [
        *changes,
        *_changes("settings", without_paths(settings), wanted.settings),
        *_changes("seed", stored.seed, wanted.seed),
        *shared_differences(cell, record),
    ]


def shared_differences(cell: Cell, record: RunRecord) -> list[str]:
    """Those of the `differences` that concern all rows of a table: profile and data."""
    profile = record.config.profile
    with suppress(InputError):
        profile = Profile.parse(profile, RUN_FILE).model_dump(mode="json")
    changes = _changes("profile", profile, cell.config.profile)
    if cell.checksum not in (None, record.data.checksum):
        changes.append(f"the data differs from the stored {record.data.name}")
    return changes


def _changes(key: str, stored: Any, wanted: Any) -> list[str]:
    if isinstance(stored, dict) and isinstance(wanted, dict):
        return [
            change
            for name in stored | wanted
            for change in _changes(
                f"{key}.{name}", stored.get(name, "unset"), wanted.get(name, "unset")
            )
        ]
    return [] if stored == wanted else [f"{key} was {stored!s:.64}, is now {wanted!s:.64}"]
