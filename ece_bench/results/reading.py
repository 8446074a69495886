"""Reading stored cells, in the current format or any released one."""

import gzip
import json
import lzma
import os
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pydantic import ValidationError

from ece_bench.data import DATASETS, Dataset, load_dataset, read_predictions
from ece_bench.errors import InputError, refuse_newer_format
from ece_bench.metrics import Scores, align, count_types
from ece_bench.results.archive import archive_place, unpack
from ece_bench.results.migrations import upgrade_record
from ece_bench.results.record import (
    COUNTS,
    COUNTS_FILE,
    FORMAT_VERSION,
    PREDICTIONS_FILE,
    RUN_FILE,
    RunRecord,
    SplitCounts,
)


class DamagedCell(InputError):
    """One of a cell's files is missing or cannot be read."""


@dataclass(frozen=True)
class StoredCell:
    """A cell's folder and the contents of its `run.json`."""

    path: Path
    record: RunRecord

    def counts(self) -> dict[str, SplitCounts]:
        """Read the per-text counts of each scored split."""
        # An installed reference cell has its counts only in the archive.
        if not (self.path / COUNTS_FILE).exists() and (archived := self._archived_counts()):
            return archived
        with _reading(self.path / COUNTS_FILE) as data:
            return COUNTS.validate_json(gzip.decompress(data))

    def type_counts(
        self, split: str, dataset: Dataset | None = None
    ) -> dict[str, dict[str, list[int]]]:
        """Return, by scorer and event type, the split's tp, fp, fn for EAE, CET and ECE.

        An older cell did not store them. They then come from the archive of a reference
        experiment, or else from `rescore_types(dataset)`.
        """
        stored = self.counts().get(split)
        if stored is None:
            raise InputError(f"{self.path} has no {split} scores.")
        if stored.by_type is not None:
            return stored.by_type
        archived = self._archived_counts().get(split)
        if archived and archived.by_type is not None and archived.counts == stored.counts:
            return archived.by_type
        if split != "test":
            raise self._no_type_counts(f"it keeps no {split} predictions. Run it again.")
        return self.rescore_types(dataset)

    def rescore_types(self, dataset: Dataset | None = None) -> dict[str, dict[str, list[int]]]:
        """Compute the `type_counts` of test from the stored predictions and the corpus.

        `dataset` is needed only if the corpus is not a built-in one.
        """
        data, file = self.record.data, self.path / PREDICTIONS_FILE
        if dataset is None and data.name not in DATASETS:
            raise self._no_type_counts(
                f"{data.name} is not a built-in dataset. Run it again, or use "
                f"`ece-bench score {file} --dataset PATH --by-type`."
            )
        try:
            predictions = read_predictions(file)
            dataset = dataset or _built_in_dataset(data.name)
            if dataset.checksum != data.checksum:
                raise InputError(f"the {dataset.name} at hand is not the data it was made from.")
            predicted = align(dataset.test, predictions, file)
        except InputError as error:
            raise self._no_type_counts(str(error)) from None
        gold, scores = [example.pairs for example in dataset.test], self.record.scores["test"]
        if Scores(gold, predicted).overall() != scores["strict"]:
            raise self._no_type_counts(f"{file} does not give the scores in {RUN_FILE}.")
        return count_types(gold, predicted, scores)

    def check_files(self) -> None:
        """Raise DamagedCell unless the counts and the test predictions are whole."""
        if test := self.counts().get("test"):
            with _reading(self.path / PREDICTIONS_FILE) as data:
                if gzip.decompress(data).count(b"\n") != len(test.ids):
                    raise ValueError("some texts have no line")

    def _archived_counts(self) -> dict[str, SplitCounts]:
        archive, member = archive_place(self.path)
        if not archive.is_file():
            return {}
        with _reading(archive) as data:
            return COUNTS.validate_json(unpack(data).get(member, b"{}"))

    def _no_type_counts(self, reason: str) -> InputError:
        return InputError(
            f"{self.path} was stored without counts by type, and they cannot be computed: {reason}"
        )


def read_cell(path: Path) -> StoredCell:
    """Read the cell in the folder `path`."""
    with _reading(path / RUN_FILE) as data:
        values = json.loads(data)
        refuse_newer_format(path / RUN_FILE, values["format_version"], FORMAT_VERSION)
        return StoredCell(path, RunRecord.model_validate(upgrade_record(values)))


def read_cells(folder: str | Path, *, skip_damaged: bool = False) -> list[StoredCell]:
    """Read every cell at or under `folder`, sorted by path, with seeds in numeric order."""
    cells = []
    for path in _cell_folders(Path(folder)):
        try:
            cells.append(read_cell(path))
        except DamagedCell:
            if not skip_damaged:
                raise
    return cells


@cache
def _built_in_dataset(name: str) -> Dataset:
    return load_dataset(name)


def _cell_folders(folder: Path) -> list[Path]:
    found = {}
    seen = set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        path = Path(parent)
        is_new = path.resolve() not in seen
        seen.add(path.resolve())
        # Either file marks a cell, so that one which lost the other is named and not passed over.
        is_cell = COUNTS_FILE in files or (RUN_FILE in files and path.name.startswith("seed-"))
        if is_new and is_cell:
            found[path.parent, len(path.name), path.name] = path
        visible = sorted(name for name in folders if not name.startswith("."))
        folders[:] = visible if is_new and not is_cell else []
    return [found[key] for key in sorted(found)]


@contextmanager
def _reading(path: Path) -> Iterator[bytes]:
    try:
        yield path.read_bytes()
    except FileNotFoundError:
        raise DamagedCell(f"{path}: missing") from None
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise DamagedCell(f"{path}: damaged ({place}: {first['msg']})") from None
    except (
        ValueError,
        LookupError,
        TypeError,
        EOFError,
        RecursionError,
        gzip.BadGzipFile,
        zlib.error,
        lzma.LZMAError,
        tarfile.TarError,
    ) as error:
        raise DamagedCell(f"{path}: damaged ({type(error).__name__}: {error})") from None
