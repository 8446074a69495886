"""Reading stored cells, in the current format or any released one."""

import gzip
import json
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from ece_bench.errors import InputError, refuse_newer_format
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
        with _reading(self.path / COUNTS_FILE) as data:
            return COUNTS.validate_json(gzip.decompress(data))

    def check_files(self) -> None:
        """Raise DamagedCell unless the counts and the test predictions are whole."""
        if test := self.counts().get("test"):
            with _reading(self.path / PREDICTIONS_FILE) as data:
                if gzip.decompress(data).count(b"\n") != len(test.ids):
                    raise ValueError("some texts have no line")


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
    ) as error:
        raise DamagedCell(f"{path}: damaged ({type(error).__name__}: {error})") from None
