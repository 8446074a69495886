"""Scoring an older cell's test predictions again, for the counts that it did not store."""

import hashlib
import importlib
from functools import cache
from pathlib import Path

from ece_bench.data import DATASETS, Dataset, corpora, load_dataset, read_predictions
from ece_bench.errors import InputError
from ece_bench.metrics import align
from ece_bench.results.record import DataRecord, SplitCounts
from ece_bench.results.scoring import score_split


def rescore(file: Path, data: DataRecord, dataset: Dataset | None = None) -> SplitCounts:
    """Return the counts of the test predictions in `file`, which were made on `data`.

    Without `dataset`, the corpus must be a built-in one that is already on this machine.
    """
    dataset = dataset or _corpus_at_hand(data.base_name)
    if dataset.checksum != data.checksum:
        dataset = data.variant.apply(dataset)
    if dataset.checksum != data.checksum:
        raise InputError(f"the {dataset.name} at hand is not the data it was made from.")
    return score_split(dataset, "test", align(dataset.test, read_predictions(file), file))[1]


def _corpus_at_hand(name: str) -> Dataset:
    if name not in DATASETS:
        raise InputError(
            f"{name} is not a built-in dataset. Give `table` its path, as in --dataset ./{name}."
        )
    if _needs_download(name):
        raise InputError(f"{name} is not on this machine. `ece-bench data {name}` downloads it.")
    return _load_once(name)


def _needs_download(name: str) -> bool:
    module = importlib.import_module(f"{corpora.__name__}.{name.replace('-', '_')}")
    if (remote := getattr(module, "REMOTE", None)) is None:
        return False
    return not all(
        (path := remote.find(file)) and hashlib.sha256(path.read_bytes()).hexdigest() == checksum
        for file, checksum in remote.files.items()
    )


@cache
def _load_once(name: str) -> Dataset:
    return load_dataset(name)
