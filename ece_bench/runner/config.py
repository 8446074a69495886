"""Finding and reading profiles and experiments."""

import importlib.util
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, field_validator

from ece_bench.errors import InputError, unknown_name
from ece_bench.profile import Profile
from ece_bench.runner.yaml_file import MAX_DEPTH, parse_settings, read_yaml
from ece_bench.settings import Settings

MAX_SEEDS = 1000


class Row(Settings):
    """One model of an experiment, and one row of its tables."""

    adapter: str
    # Left out, it is the adapter's own name.
    name: str | None = None
    settings: dict[str, Any] = {}  # noqa: RUF012 (pydantic copies defaults)
    # Only for comparing encoders: the rows of a table otherwise share their whole profile.
    encoder: str | None = None


class Experiment(Settings):
    name: str
    description: str = ""
    dataset: str = "ece-ccks"
    profile: str = "compact"
    # Changes to the profile, nested or with dotted keys.
    overrides: dict[str, Any] = {}  # noqa: RUF012
    models: Annotated[tuple[Row, ...], Field(min_length=1)]
    seeds: Annotated[int, Field(ge=1, le=MAX_SEEDS, strict=True)] = 1
    # Cells that another version of ECE-Bench left out of date are rerun without --replace.
    disposable: bool = False

    @field_validator("models", mode="before")
    @classmethod
    def _name_alone_is_a_row(cls, rows: Any) -> Any:
        if not isinstance(rows, list | tuple):
            raise ValueError("expected a list, such as [dualcor, linear]")
        return [{"adapter": row} if isinstance(row, str) else row for row in rows]


def built_in(kind: str) -> dict[str, Path]:
    """The files of the built-in "experiment"s or "profile"s, by name."""
    package = importlib.util.find_spec("ece_experiments")
    assert package and package.origin
    folder = Path(package.origin).parent / {"experiment": "", "profile": "profiles"}[kind]
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def load_profile(name_or_path: str | Path, overrides: Mapping[str, Any] | None = None) -> Profile:
    """A built-in profile or a YAML file, with `overrides` such as {"training.epochs": 3}."""
    path = find_file("profile", name_or_path)
    values = {**with_overrides({}, _anchored(read_yaml(path), path.parent)), "name": path.stem}
    profile = parse_settings(Profile, values, path)
    if not overrides:
        return profile
    return Profile.parse(with_overrides(values, overrides), f"Changes to profile {path.stem}")


def load_experiment(name_or_path: str | Path) -> Experiment:
    """A built-in experiment or a YAML file, whose relative paths are taken from its folder."""
    path = find_file("experiment", name_or_path)
    values = _anchored(read_yaml(path), path.parent)
    return parse_settings(Experiment, {"name": path.stem, **values}, path)


def with_overrides(values: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """A copy of nested `values` with `overrides` merged in; a dotted key reaches inside."""
    merged = dict(values)
    for dotted, value in overrides.items():
        if str(dotted).count(".") > MAX_DEPTH:
            raise InputError(f"The key {dotted[:40]!r} is nested more than {MAX_DEPTH} deep.")
        key, _, rest = str(dotted).partition(".")
        change = {rest: value} if rest else value
        if isinstance(change, dict):
            inner = merged.get(key)
            change = with_overrides(inner if isinstance(inner, dict) else {}, change)
        merged[key] = change
    return merged


def find_file(kind: str, name_or_path: str | Path) -> Path:
    known = built_in(kind)
    if isinstance(name_or_path, str) and name_or_path in known:
        return known[name_or_path]
    path = Path(name_or_path).expanduser()
    if path.is_file():
        return path
    if path.suffix or len(path.parts) > 1:
        raise InputError(f"{path}: no such {kind} file")
    raise unknown_name(kind, str(name_or_path), known)


def _anchored(value: Any, folder: Path, key: str = "") -> Any:
    """`value` with the relative paths in it made absolute; `key` is its dotted place."""
    if isinstance(value, dict):
        return {name: _anchored(item, folder, f"{key}.{name}") for name, item in value.items()}
    if isinstance(value, list):
        return [_anchored(item, folder, key) for item in value]
    if isinstance(value, str) and _is_path(value, folder, key):
        return str((folder / Path(value).expanduser()).absolute())
    return value


def _is_path(value: str, folder: Path, key: str) -> bool:
    if key == ".dataset":
        from ece_bench.data import DATASETS

        return value not in DATASETS and ("/" in value or (folder / value).exists())
    if key == ".profile":
        return value.endswith((".yaml", ".yml"))
    if key in (".models", ".models.adapter"):
        return ".py:" in value
    if key in (".name", ".description", ".models.name"):
        return False
    is_encoder = key.endswith((".encoder", ".encoder.name"))
    return value.startswith(("./", "../")) or (is_encoder and (folder / value).is_dir())
