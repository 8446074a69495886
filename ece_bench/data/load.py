"""From a name or a path to a dataset."""

import importlib
from pathlib import Path

from ece_bench.data import own
from ece_bench.data.corpora import DATASETS
from ece_bench.data.dataset import Dataset
from ece_bench.errors import InputError, unknown_name


def is_built_in(name_or_path: str | Path) -> bool:
    """A built-in name always means the built-in; a folder of that name is `./name`."""
    return isinstance(name_or_path, str) and name_or_path in DATASETS


def existing_path(name_or_path: str | Path) -> Path:
    path = Path(name_or_path).expanduser()
    if name_or_path and path.exists():
        return path
    if path.suffix or str(name_or_path) != path.name:
        raise InputError(f"{name_or_path}: no such file or folder.")
    error = unknown_name("dataset", str(name_or_path), DATASETS)
    raise InputError(f"{error} There is no file or folder of that name either.")


def load_dataset(name_or_path: str | Path, split_seed: int = 0) -> Dataset:
    """A built-in dataset, a folder of splits, or one file, which is split by `split_seed`."""
    if is_built_in(name_or_path):
        module = str(name_or_path).replace("-", "_")
        return importlib.import_module(f"ece_bench.data.corpora.{module}").load()
    return own.load(existing_path(name_or_path), split_seed)
