"""A cell's identity: whether a stored cell is the one that a run would make now.

Three things shape a result: the settings, the input as the model reads it, and the model's code.
An identity names no path of this machine and holds no secret.
"""

import hashlib
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from ece_bench.config.overrides import dotted_items
from ece_bench.config.profile import Profile
from ece_bench.data.dataset import Dataset
from ece_bench.data.variants import DataVariant
from ece_bench.errors import InputError
from ece_bench.registry import ModelEntry
from ece_bench.results.record import CellConfig, DataRecord, RunRecord
from ece_bench.results.sources import edited_sources, may_run_other_files, source_digests


def cell_config(entry: ModelEntry, settings: Any, profile: Profile, seed: int) -> CellConfig:
    """Return the identity of a cell's settings and code."""
    return CellConfig(
        adapter=entry.identity,
        adapter_version=entry.version,
        sources=source_digests(entry),
        settings=_without_paths(entry.settings_to_store(settings)),
        profile=_without_paths(profile.model_dump(mode="json")),
        seed=seed,
    )


def data_record(dataset: Dataset, variant: DataVariant | None = None) -> DataRecord:
    """Return the identity of a cell's input: `dataset`, to which `variant` has been applied."""
    labels = json.dumps([dataset.labels.types, dataset.labels.roles])
    return DataRecord(
        name=dataset.name,
        checksum=dataset.checksum,
        protocol={
            "language": dataset.language,
            "labels": hashlib.sha256(labels.encode()).hexdigest()[:16],
            "max_characters": dataset.max_characters,
            "segment_separator": dataset.segment_separator,
            "main_metric": dataset.main_metric,
        },
        variant=variant or DataVariant(),
        synthetic=dataset.synthetic,
        english_types=dict(dataset.labels.english),
    )


def differences(
    record: RunRecord, entry: ModelEntry, config: CellConfig, data: DataRecord | None
) -> list[str]:
    """List how a stored cell differs from the wanted one. With no `data`, that is not compared."""
    stored = record.config
    if stored.adapter != config.adapter:
        return _changes({"adapter": stored.adapter}, {"adapter": config.adapter})
    if record.format_version == 1 and entry.is_file and may_run_other_files(entry):
        return ["release 0.1.0 did not record the other files that this model runs"]
    # Fill in the settings added since, so that a new default does not invalidate stored runs.
    with suppress(InputError):
        completed = entry.settings_to_store(entry.complete_stored(stored.settings))
        stored = stored.model_copy(update={"settings": _without_paths(completed) | stored.settings})
    return [
        *_config_differences(stored, config),
        *(f"{file} has changed" for file in edited_sources(record.dynamic_sources, entry)),
        *(data_differences(record.data, data) if data else []),
    ]


def row_differences(first: RunRecord, second: RunRecord) -> list[str]:
    """List why two stored cells cannot be averaged as seeds of one model."""

    def comparable(record: RunRecord, other: RunRecord) -> CellConfig:
        added = set(record.implied_settings) - other.config.settings.keys()
        settings = {k: v for k, v in record.config.settings.items() if k not in added}
        return record.config.model_copy(update={"seed": 0, "settings": settings})

    files = first.dynamic_sources.items()
    return [
        *_config_differences(comparable(first, second), comparable(second, first)),
        *(
            f"{f} has changed"
            for f, digest in files
            if second.dynamic_sources.get(f, digest) != digest
        ),
        *data_differences(first.data, second.data),
    ]


def profile_differences(stored: CellConfig, wanted: CellConfig) -> list[str]:
    """List the profile keys that differ."""
    return _changes({"profile": stored.profile}, {"profile": wanted.profile})


def data_differences(stored: DataRecord, wanted: DataRecord) -> list[str]:
    """List how two inputs differ: in their examples, or in how those are read."""
    if stored.checksum != wanted.checksum:
        return [f"the data differs from the stored {stored.name}"]
    known = stored.protocol.keys() & wanted.protocol.keys()
    return _changes(
        *({"data": {k: d.protocol[k] for k in sorted(known)}} for d in (stored, wanted))
    )


def _config_differences(stored: CellConfig, wanted: CellConfig) -> list[str]:
    modules = dict.fromkeys(
        name for name, _ in sorted(stored.sources.items() ^ wanted.sources.items())
    )
    return [
        *(f"the code of {module} differs" for module in modules),
        *_changes(*(config.model_dump(exclude={"sources"}) for config in (stored, wanted))),
    ]


def _changes(stored: Mapping[str, Any], wanted: Mapping[str, Any]) -> list[str]:
    old, new = dict(dotted_items(stored)), dict(dotted_items(wanted))
    return [
        f"{key} was {old.get(key, 'unset')!s:.64}, is now {new.get(key, 'unset')!s:.64}"
        for key in old | new
        if (key in old, old.get(key)) != (key in new, new.get(key))
    ]


def _without_paths(value: Any, key: str = "") -> Any:
    """Write each absolute path as `name@digest`. An encoder's folder is known by its content."""
    if isinstance(value, dict):
        return {name: _without_paths(item, f"{key}.{name}") for name, item in value.items()}
    if isinstance(value, list):
        return [_without_paths(item, key) for item in value]
    if not (isinstance(value, str) and value.startswith("/")):
        return value
    path = Path(value)
    if key == ".encoder.name" and path.is_dir():
        files = sorted(filter(Path.is_file, path.iterdir()))
        content = b"".join(_file_digest(file, file.stat().st_mtime_ns) for file in files)
    else:
        content = os.fsencode(value)  # Not its content, since the model may write to it.
    return f"{path.name}@{hashlib.sha256(content).hexdigest()[:16]}" if path.name else value


@cache
def _file_digest(path: Path, modified: int) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
