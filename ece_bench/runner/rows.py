"""An experiment as the command line changes it: which rows run, and with which settings."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ece_bench.config.experiment import Experiment, ExperimentRow
from ece_bench.config.overrides import with_overrides
from ece_bench.config.profile import EncoderSettings, TrainingSettings
from ece_bench.errors import InputError, unknown_name
from ece_bench.registry import load_model, model_names
from ece_bench.runner.store import folder_name

_PROFILE_KEYS = (
    "first_segment",
    *(f"encoder.{key}" for key in EncoderSettings.model_fields),
    *(f"training.{key}" for key in TrainingSettings.model_fields),
)


def select_rows(experiment: Experiment, models: Sequence[str] | None) -> list[ExperimentRow]:
    """Return the rows that `models` names, or all of them. Any other model makes a new row."""
    rows = list(experiment.models)
    if models is not None:
        rows = [_row_for(name, rows) for name in dict.fromkeys(models)]
    if not rows:
        raise InputError("--models names no model.")
    named = {}
    for row in rows:
        name = _name_of(row)
        key = folder_name(name).casefold()  # as macOS compares folders
        if key in named:
            raise InputError(f"Two rows are named {name!r}. Give each its own `name`.")
        named[key] = row.model_copy(update={"name": name})
    return list(named.values())


def apply_overrides(
    rows: Sequence[ExperimentRow], overrides: Mapping[str, Any]
) -> tuple[list[ExperimentRow], dict[str, Any]]:
    """Split `--set`: return the rows with their settings changed, and the profile's changes."""
    for_profile = {
        key: value
        for key, value in overrides.items()
        if key.partition(".")[0] in ("encoder", "training", "first_segment")
    }
    for_models = {key: value for key, value in overrides.items() if key not in for_profile}
    known, used, changed = set(_PROFILE_KEYS), set(), []
    for row in rows:
        fields = load_model(row.adapter).config_class.model_fields
        settings = with_overrides({}, row.settings)
        for prefix in ("", f"{row.name}."):  # so a key for one model wins over a bare one
            known.update(prefix + field for field in fields)
            for key, value in for_models.items():
                bare = key.removeprefix(prefix)
                if key.startswith(prefix) and bare.partition(".")[0] in fields:
                    settings = with_overrides(settings, {bare: value})
                    used.add(key)
        changed.append(row.model_copy(update={"settings": settings}))
    for key in for_models:
        if key not in used:
            in_profile = [name for name in _PROFILE_KEYS if name.endswith(f".{key}")]
            hint = in_profile and InputError(
                f"Unknown key {key!r}. Did you mean {in_profile[0]!r}?"
            )
            raise InputError(f"--set: {hint or unknown_name('key', key, known)}")
    return changed, for_profile


def _name_of(row: ExperimentRow) -> str:
    if row.name is not None:
        return row.name
    return load_model(row.adapter).name if ":" in row.adapter else row.adapter


def _row_for(name: str, rows: Sequence[ExperimentRow]) -> ExperimentRow:
    source, colon, class_name = name.rpartition(":")
    spec = f"{Path(source).absolute()}:{class_name}" if source.endswith(".py") else name
    for row in rows:
        if _name_of(row) == name or (row.name is None and row.adapter == spec):
            return row
    if colon or name.endswith(".py") or name in model_names():
        return ExperimentRow(adapter=name)
    raise unknown_name("model", name, {*model_names(), *map(_name_of, rows)})
