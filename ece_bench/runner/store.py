"""The results folder. A cell appears whole, by one rename; all that is unfinished is hidden."""

import gzip
import json
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from filelock import BaseFileLock, FileLock
from pydantic import TypeAdapter, ValidationError

from ece_bench.atomic import replacing_folder
from ece_bench.errors import InputError, refuse_newer_format
from ece_bench.runner.record import COUNTS_FILE, FORMAT_VERSION, RUN_FILE, RunRecord, SplitCounts

MAX_NAME_BYTES = 200
COUNTS = TypeAdapter(dict[str, SplitCounts])
_UNSAFE = re.compile(r'[/\\:*?"<>|\x00-\x1f\x7f-\x9f\ud800-\udfff]|^[. ]|[. ]$')


class DamagedCell(InputError):
    """A cell's file is there, but cannot be read."""


@dataclass(frozen=True)
class StoredCell:
    path: Path
    record: RunRecord

    def counts(self) -> dict[str, SplitCounts]:
        with _reading(self.path / COUNTS_FILE) as data:
            return COUNTS.validate_json(gzip.decompress(data))


def read_cell(path: Path) -> StoredCell:
    with _reading(path / RUN_FILE) as data:
        values = json.loads(data)
        refuse_newer_format(path / RUN_FILE, values["format_version"], FORMAT_VERSION)
        return StoredCell(path, RunRecord.model_validate(values))


def read_cells(folder: str | Path) -> list[StoredCell]:
    """Every whole cell at or under `folder`, sorted by path, with seeds in numeric order."""
    return [read_cell(path) for path in cell_folders(Path(folder))]


def cell_folders(folder: Path) -> list[Path]:
    found = {}
    seen = set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        path = Path(parent)
        is_new = path.resolve() not in seen
        seen.add(path.resolve())
        is_cell = RUN_FILE in files and COUNTS_FILE in files
        if is_new and is_cell:
            found[path.parent, len(path.name), path.name] = path
        visible = sorted(name for name in folders if not name.startswith("."))
        folders[:] = visible if is_new and not is_cell else []
    return [found[key] for key in sorted(found)]


@contextmanager
def _reading(path: Path) -> Iterator[bytes]:
    data = path.read_bytes()
    try:
        yield data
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


def folder_name(name: str) -> str:
    """`name` as one visible folder: what a file system would read specially is %-escaped."""
    safe = _UNSAFE.sub(
        lambda match: quote(match[0], safe="", errors="surrogatepass").replace(".", "%2E"), name
    )
    if not 0 < len(safe.encode()) <= MAX_NAME_BYTES:
        raise InputError(f"The name {name[:40]!r} must be 1 to {MAX_NAME_BYTES} bytes long.")
    return safe


def beside(cell: Path, kind: str) -> Path:
    """A hidden companion of a cell's folder, such as its lock."""
    return cell.with_name(f".{cell.name}.{kind}")


def write_record(folder: Path, record: RunRecord) -> None:
    (folder / RUN_FILE).write_text(record.model_dump_json(indent=1) + "\n", encoding="utf-8")


def write_gzip(path: Path, data: bytes) -> None:
    """The same data gives the same bytes: the header holds no time, name or system."""
    with path.open("wb") as file, gzip.GzipFile("", "wb", fileobj=file, mtime=0) as packed:
        packed.write(data)


def cell_lock(cell: Path) -> BaseFileLock:
    """Held while a cell is made. The system frees it when its holder dies."""
    cell.parent.mkdir(parents=True, exist_ok=True)
    return FileLock(beside(cell, "lock"))


def publishing(cell: Path) -> AbstractContextManager[Path]:
    """A hidden folder to fill, which then takes the place of `cell`. Hold the cell's lock."""
    return replacing_folder(cell, beside(cell, "new"), beside(cell, "old"))
