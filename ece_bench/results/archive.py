"""The records and counts of all the cells of a reference experiment, in two files.

The package installs these in place of the cells. Compressed together they take a quarter of the
space, and they include the counts that older cells lack.
"""

import io
import lzma
import tarfile
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

RUNS_ARCHIVE = "runs.tar.xz"
COUNTS_ARCHIVE = "counts.tar.xz"


def archive_place(cell: Path) -> tuple[Path, str]:
    """Return the folder that has a cell's archives, if any does, and the cell's name in them."""
    cell = cell.absolute()
    experiment = cell.parent.parent.parent
    return experiment, f"{cell.relative_to(experiment).as_posix()}.json"


def pack(files: Mapping[str, bytes]) -> bytes:
    """Return an archive of `files`, by name. It records no time and no owner."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return lzma.compress(buffer.getvalue())


@lru_cache(maxsize=16)
def unpack(data: bytes) -> Mapping[str, bytes]:
    """Return the files of an archive, by name."""
    with tarfile.open(fileobj=io.BytesIO(lzma.decompress(data))) as archive:
        return {m.name: file.read() for m in archive if (file := archive.extractfile(m))}
