"""Reading stored cells, in the current format or any released one."""

import gzip
import json
import logging
import lzma
import os
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import ValidationError

from ece_bench.data import Dataset
from ece_bench.errors import InputError, refuse_newer_format
from ece_bench.helpers.escaping import printable
from ece_bench.metrics import summarise
from ece_bench.results.archive import COUNTS_ARCHIVE, RUNS_ARCHIVE, archive_place, unpack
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
from ece_bench.results.rescoring import rescore
from ece_bench.results.siblings import redo_mark


class DamagedCell(InputError):
    """One of a cell's files is missing or cannot be read."""


@dataclass(frozen=True)
class KnownCounts:
    """All that can be known of the counts of one split."""

    counts: SplitCounts
    # Why the counts are not complete; empty if they are.
    problem: str = ""


@dataclass(frozen=True)
class StoredCell:
    """A cell's folder and the contents of its `run.json`."""

    path: Path
    record: RunRecord
    # The data to score an older cell again with, if that is not a built-in corpus.
    dataset: Dataset | None = field(default=None, repr=False, compare=False)
    _completed: dict[str, KnownCounts] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )

    def counts(self) -> dict[str, SplitCounts]:
        """Read the per-text counts of each scored split, as they were stored."""
        # An installed reference cell has its counts only in the archive.
        if not (self.path / COUNTS_FILE).exists() and (archived := self._archived_counts()):
            return archived
        with _reading(self.path / COUNTS_FILE) as data:
            return COUNTS.validate_json(gzip.decompress(data))

    def known_counts(self, split: str) -> KnownCounts:
        """Return a split's counts, with those that an older cell lacks if they can be had.

        They come from the archive of a reference experiment, or else from scoring the test
        predictions again. Nothing is downloaded, and the cell is not rewritten.
        """
        if split not in self._completed:
            stored = self.counts().get(split)
            if stored is None:
                raise InputError(f"{self.path} has no {split} counts.")
            if stored.is_complete:
                return KnownCounts(stored)
            self._completed[split] = self._complete(stored, split)
        return self._completed[split]

    def type_counts(self, split: str) -> dict[str, dict[str, list[int]]] | None:
        """Return, by scorer and event type, each metric's tp, fp and fn. None if unknown."""
        return self.known_counts(split).counts.by_type

    def score(self, split: str, scorer: str, metric: str) -> dict[str, int | float] | None:
        """Return a metric's tp, fp, fn, precision, recall and f1, or None if they are unknown."""
        stored = self.record.scores[split][scorer].get(metric)
        return stored or summarise(self.known_counts(split).counts.array(scorer)).get(metric)

    def check_files(self) -> None:
        """Raise DamagedCell unless the counts and the test predictions are whole."""
        if test := self.counts().get("test"):
            with _reading(self.path / PREDICTIONS_FILE) as data:
                if gzip.decompress(data).count(b"\n") != len(test.ids):
                    raise ValueError("some texts have no line")

    def _complete(self, stored: SplitCounts, split: str) -> KnownCounts:
        def agrees(other: SplitCounts) -> bool:
            return (other.ids, other.counts) == (stored.ids, stored.counts)

        archived = self._archived_counts().get(split)
        if archived and archived.is_complete and agrees(archived):
            return KnownCounts(archived)
        if split != "test":
            return KnownCounts(stored, f"a cell keeps no {split} predictions.")
        try:
            rescored = rescore(self.path / PREDICTIONS_FILE, self.record.data, self.dataset)
        except InputError as error:
            # A table may be shared, so it names no folder of this machine.
            return KnownCounts(stored, str(error).replace(f"{self.path}{os.sep}", ""))
        if not agrees(rescored):
            return KnownCounts(stored, f"{PREDICTIONS_FILE} does not give the stored counts.")
        return KnownCounts(rescored)

    def _archived_counts(self) -> dict[str, SplitCounts]:
        folder, member = archive_place(self.path)
        if not (folder / COUNTS_ARCHIVE).is_file():
            return {}
        with _reading(folder / COUNTS_ARCHIVE) as data:
            return COUNTS.validate_json(unpack(data).get(member, b"{}"))


def read_cell(path: Path) -> StoredCell:
    """Read the cell in the folder `path`."""
    with _reading(path / RUN_FILE) as data:
        return _parse_cell(path, data)


def read_cells(folder: str | Path, *, skip_damaged: bool = False) -> list[StoredCell]:
    """Read every cell at or under `folder`, sorted by path, with seeds in numeric order."""
    cells = []
    for path in _stored_places(Path(folder)):
        try:
            cells += _archived_cells(path) if path.name == RUNS_ARCHIVE else [read_cell(path)]
        except DamagedCell:
            if not skip_damaged:
                raise
    return sorted(cells, key=lambda cell: (cell.path.parent, len(cell.path.name), cell.path.name))


def read_current_cells(folder: str | Path) -> list[StoredCell]:
    """Like `read_cells`, but name and leave out the cells that `--force` has given up."""
    cells = []
    for cell in read_cells(folder):
        if redo_mark(cell.path).exists():
            message = "%s is left out until `run` has trained it again, as --force asked."
            logging.getLogger(__name__).warning(message, printable(str(cell.path)))
        else:
            cells.append(cell)
    return cells


def _parse_cell(path: Path, run_file: bytes) -> StoredCell:
    values = json.loads(run_file)
    refuse_newer_format(path / RUN_FILE, values["format_version"], FORMAT_VERSION)
    return StoredCell(path, RunRecord.model_validate(upgrade_record(values)))


def _archived_cells(archive: Path) -> list[StoredCell]:
    with _reading(archive) as data:
        return [
            _parse_cell(archive.parent / member.removesuffix(".json"), run_file)
            for member, run_file in unpack(data).items()
        ]


def _stored_places(folder: Path) -> Iterator[Path]:
    """Yield each cell's folder, or the archive of an experiment that is installed without them."""
    seen = set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        path = Path(parent)
        is_new = path.resolve() not in seen
        seen.add(path.resolve())
        # Either file marks a cell, so that one which lost the other is named and not passed over.
        is_cell = COUNTS_FILE in files or (RUN_FILE in files and path.name.startswith("seed-"))
        visible = sorted(name for name in folders if not name.startswith("."))
        if is_new and is_cell:
            yield path
        elif is_new and RUNS_ARCHIVE in files and not visible:
            yield path / RUNS_ARCHIVE
        folders[:] = visible if is_new and not is_cell else []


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
