"""An experiment as the command line changes it: which rows run, and with which settings."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ece_bench.config.experiment import Experiment, ExperimentRow
from ece_bench.config.overrides import dotted_items, with_overrides
from ece_bench.config.profile import EncoderSettings, TrainingSettings
from ece_bench.data.variants import DataVariant
from ece_bench.errors import InputError, unknown_name
from ece_bench.registry import load_model, model_names, model_spec
from ece_bench.runner.store import folder_name

# The keys that all rows of a table share.
_SHARED_KEYS = (
    "first_segment",
    *(f"data.{key}" for key in DataVariant.model_fields),
    *(f"encoder.{key}" for key in EncoderSettings.model_fields),
    *(f"training.{key}" for key in TrainingSettings.model_fields),
)


def select_rows(experiment: Experiment, models: Sequence[str | type] | None) -> list[ExperimentRow]:
    """Return the rows that `models` names, or all of them. Any other model makes a new row."""
    rows = list(experiment.models)
    if models is not None:
        rows = [_row_for(model_spec(model), rows) for model in dict.fromkeys(models)]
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
    rows: Sequence[ExperimentRow], overrides: Mapping[str, Any], source: str = "--set"
) -> tuple[list[ExperimentRow], dict[str, Any]]:
    """Return the rows with their settings changed, and the changes to the profile and data."""
    for key in overrides:
        if not targets_of(key, rows):
            raise _unknown_key(key, rows, source)
    if "encoder.name" in dict(dotted_items(overrides)):
        for row in (row for row in rows if row.encoder):
            raise InputError(
                f"{source}: {row.name} names its own encoder, so encoder.name would not reach it. "
                "Change the row's `encoder` in an experiment file."
            )
    changed = []
    for row in rows:
        settings = with_overrides({}, row.settings)
        # A key for one model comes last, so that it wins over a bare one.
        for key in [*overrides, *(key for key in overrides if key.startswith(f"{row.name}."))]:
            if setting := _setting_of(row, key):
                settings = with_overrides(settings, {setting: overrides[key]})
        changed.append(row.model_copy(update={"settings": settings}))
    return changed, {key: value for key, value in overrides.items() if _is_shared(key)}


def targets_of(key: str, rows: Sequence[ExperimentRow]) -> set[tuple[str | None, str]]:
    """Return what a `--set` key changes, as rows' names with their settings or profile keys."""
    targets = ((row.name, key if _is_shared(key) else _setting_of(row, key)) for row in rows)
    return {(name, setting) for name, setting in targets if setting}


def _is_shared(key: str) -> bool:
    # A model may have a setting of its own named `data`.
    is_data = key.startswith("data.") and key in _SHARED_KEYS
    return is_data or key.partition(".")[0] in ("encoder", "training", "first_segment")


def _setting_of(row: ExperimentRow, key: str) -> str | None:
    """The setting of `row` that `key` names, with or without the row's name before it."""
    fields = load_model(row.adapter).config_class.model_fields
    names = () if _is_shared(key) else (key.removeprefix(f"{row.name}."), key)
    return next((name for name in names if name.partition(".")[0] in fields), None)


def _unknown_key(key: str, rows: Sequence[ExperimentRow], source: str) -> InputError:
    known = [*_SHARED_KEYS]
    for row in rows:
        fields = load_model(row.adapter).config_class.model_fields
        known += [*fields, *(f"{row.name}.{field}" for field in fields)]
    in_full = [name for name in _SHARED_KEYS if name.endswith(f".{key}")]
    cause = in_full and f"Unknown key {key!r}. Did you mean {in_full[0]!r}?"
    place = (source, key) if source == "grid" else ()
    return InputError(f"{source}: {cause or unknown_name('key', key, set(known))}", place)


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
        return ExperimentRow.model_construct(adapter=name)  # Validating would copy an InlineModel.
    raise unknown_name("model", name, {*model_names(), *map(_name_of, rows)})
