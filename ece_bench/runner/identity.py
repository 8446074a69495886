"""The config that a cell is stored and matched by. It names no path of this machine."""

import hashlib
import os
from functools import cache
from pathlib import Path
from typing import Any

from ece_bench.profile import Profile
from ece_bench.registry import ModelEntry
from ece_bench.runner.record import (
    CellConfig,
)


def cell_config(entry: ModelEntry, settings: Any, profile: Profile, seed: int) -> CellConfig:
    return CellConfig(
        adapter=entry.identity,
        adapter_version=entry.version,
        settings=without_paths(entry.configure(settings).model_dump(mode="json")),
        profile=without_paths(profile.model_dump(mode="json")),
        seed=seed,
    )


def without_paths(value: Any, key: str = "") -> Any:
    """`value` with each absolute path as `name@digest`, which says nothing of this machine."""
    if isinstance(value, dict):
        return {name: without_paths(item, f"{key}.{name}") for name, item in value.items()}
    if isinstance(value, list):
        return [without_paths(item, key) for item in value]
    if not (isinstance(value, str) and value.startswith("/")):
        return value
    path = Path(value)
    if key == ".encoder.name" and path.is_dir():
        files = sorted(filter(Path.is_file, path.iterdir()))
        content = b"".join(_file_digest(file, file.stat().st_mtime_ns) for file in files)
    else:
        content = os.fsencode(value)  # not what is there: the model may well write to it
    return f"{path.name}@{hashlib.sha256(content).hexdigest()[:16]}" if path.name else value


@cache
def _file_digest(path: Path, modified: int) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
