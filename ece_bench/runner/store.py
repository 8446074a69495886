"""Writing into a results folder. A cell appears whole, by one rename; unfinished work is hidden."""

import gzip
import os
import re
from contextlib import AbstractContextManager
from pathlib import Path
from urllib.parse import quote

from filelock import BaseFileLock, FileLock

from ece_bench.errors import InputError
from ece_bench.helpers.atomic import replacing_folder
from ece_bench.results.reading import read_cells
from ece_bench.results.siblings import hidden_sibling

MAX_NAME_BYTES = 200
_UNSAFE = re.compile(r'[/\\:*?"<>|\x00-\x1f\x7f-\x9f\ud800-\udfff]|^[. ]|[. ]$')


def folder_name(name: str) -> str:
    """Return `name` as one visible folder, with the characters that a file system treats
    specially %-escaped. On disk it is UTF-8, whatever the locale."""
    safe = _UNSAFE.sub(
        lambda match: quote(match[0], safe="", errors="surrogatepass").replace(".", "%2E"), name
    ).encode()
    if not 0 < len(safe) <= MAX_NAME_BYTES:
        raise InputError(f"The name {name[:40]!r} must be 1 to {MAX_NAME_BYTES} bytes long.")
    return os.fsdecode(safe)


def experiment_folder(out: Path, experiment: str, dataset: str) -> Path:
    """Return `out/experiment`, or `out/experiment@dataset` if that is another dataset's."""
    plain, qualified = out / folder_name(experiment), out / folder_name(f"{experiment}@{dataset}")
    held = {cell.record.data.base_name for cell in read_cells(plain, skip_damaged=True)}
    if dataset in held:
        return plain
    return qualified if held or qualified.is_dir() else plain


def write_gzip(path: Path, data: bytes) -> None:
    """Write the same bytes for the same data: the header holds no time, name or system."""
    with path.open("wb") as file, gzip.GzipFile("", "wb", fileobj=file, mtime=0) as packed:
        packed.write(data)


def cell_lock(cell: Path) -> BaseFileLock:
    """Return the lock that is held while a cell is made. It is freed when its holder dies."""
    cell.parent.mkdir(parents=True, exist_ok=True)
    return FileLock(hidden_sibling(cell, "lock"))


def publishing(cell: Path) -> AbstractContextManager[Path]:
    """Yield a hidden folder to fill, which then replaces `cell`. Hold the cell's lock."""
    return replacing_folder(cell, hidden_sibling(cell, "new"), hidden_sibling(cell, "old"))
