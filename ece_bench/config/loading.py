"""Finding and reading profiles and experiments."""

import importlib.util
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ece_bench.config.experiment import Experiment
from ece_bench.config.overrides import with_overrides
from ece_bench.config.profile import Profile
from ece_bench.config.yaml_file import locating_errors, read_yaml
from ece_bench.data import DATASETS
from ece_bench.errors import InputError, unknown_name


def built_in(kind: str) -> dict[str, Path]:
    """Return the files of the built-in "experiment"s or "profile"s, by name."""
    package = importlib.util.find_spec("ece_experiments")
    assert package and package.origin
    folder = Path(package.origin).parent / {"experiment": "", "profile": "profiles"}[kind]
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def load_profile(name_or_path: str | Path, overrides: Mapping[str, Any] | None = None) -> Profile:
    """Load a built-in profile or a YAML file, with `overrides` such as {"training.epochs": 3}."""
    path = find_file("profile", name_or_path)
    values = {
        **with_overrides({}, _with_absolute_paths(read_yaml(path), path.parent)),
        "name": _name_of(path),
    }
    with locating_errors(path):
        profile = Profile.parse(values, str(path))
    if not overrides:
        return profile
    return Profile.parse(with_overrides(values, overrides), f"Changes to profile {path.stem}")


def load_experiment(name_or_path: str | Path) -> Experiment:
    """Load a built-in experiment or a YAML file. Relative paths start at the file's folder."""
    path = find_file("experiment", name_or_path)
    values = _with_absolute_paths(read_yaml(path), path.parent)
    with locating_errors(path):
        return Experiment.parse({"name": _name_of(path), **values}, str(path))


def find_file(kind: str, name_or_path: str | Path) -> Path:
    """Return the file of an "experiment" or "profile", given its built-in name or its path."""
    known = built_in(kind)
    if isinstance(name_or_path, str) and name_or_path in known:
        return known[name_or_path]
    path = Path(name_or_path).expanduser()
    if path.is_file():
        return path
    if path.suffix or len(path.parts) > 1:
        raise InputError(f"{path}: no such {kind} file")
    raise unknown_name(kind, str(name_or_path), known)


def _name_of(path: Path) -> str:
    """The file's name without its suffix, read as UTF-8 whatever the locale."""
    return os.fsencode(path.stem).decode(errors="replace")


def _with_absolute_paths(value: Any, folder: Path, key: str = "") -> Any:
    """`value` with the relative paths in it made absolute; `key` is its dotted place."""
    if isinstance(value, dict):
        return {
            name: _with_absolute_paths(item, folder, f"{key}.{name}")
            for name, item in value.items()
        }
    if isinstance(value, list):
        return [_with_absolute_paths(item, folder, key) for item in value]
    if isinstance(value, str) and _is_path(value, folder, key):
        return str((folder / Path(value).expanduser()).absolute())
    return value


def _is_path(value: str, folder: Path, key: str) -> bool:
    if key == ".dataset":
        return value not in DATASETS and ("/" in value or (folder / value).exists())
    if key == ".profile":
        return value.endswith((".yaml", ".yml"))
    if key in (".models", ".models.adapter"):
        return ".py:" in value
    if key in (".name", ".description", ".models.name"):
        return False
    is_encoder = key.endswith((".encoder", ".encoder.name"))
    return value.startswith(("./", "../")) or (is_encoder and (folder / value).is_dir())
