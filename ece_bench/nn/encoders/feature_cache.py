"""Frozen features on disk, looked up by text and memory-mapped so that workers share one copy.

Each key has a folder of shards. A shard is one file with the features of up to `SHARD_TEXTS` texts
and an index of those texts. It is named by a hash of its index, and never changes.
"""

import hashlib
import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tokenize import TokenError

import numpy as np
from filelock import FileLock, Timeout

from ece_bench.helpers.atomic import replacing
from ece_bench.helpers.progress import Progress

# Raise it when a change to the code gives different features for the same key, or another layout.
CACHE_VERSION = 2
SHARD_TEXTS = 256
POLL_SECONDS = 0.2
Encode = Callable[[Sequence[Sequence[int]]], list[np.ndarray]]
_INDEX = np.dtype([("digest", "V32"), ("tokens", "<i8")])


def cached_features(
    texts: Sequence[Sequence[int]], encode: Encode, key: str, folder: Path, progress: Progress
) -> list[np.ndarray]:
    """Return `encode(texts)`, computing only the texts that are not yet cached under `key`.

    Shards are written atomically, so a killed run loses at most one. Workers share the encoding:
    each claims a shard's worth of the texts that no other has claimed.
    """
    digests = [hashlib.sha256(np.array(text, "<i8").tobytes()).digest() for text in texts]
    name = hashlib.sha256(f"{CACHE_VERSION} {key}".encode()).hexdigest()
    cache = _Lookup(folder / name, dict(zip(digests, texts, strict=True)))
    cache.read_new_shards()
    total = len(cache.missing)
    while cache.missing:
        progress("encoding texts", total - len(cache.missing), total)
        with cache.claim() as index:
            if len(index):
                rows = encode([cache.missing[digest] for digest in index["digest"].tolist()])
                _write_shard(_shard_path(cache.folder, index), index, np.concatenate(rows))
            elif cache.missing:  # Other workers are encoding all the rest.
                time.sleep(POLL_SECONDS)
    return [cache.found[digest] for digest in digests]


class _Lookup:
    """One search of a key's folder: by digest, the features found and the texts still missing."""

    def __init__(self, folder: Path, texts: dict[bytes, Sequence[int]]) -> None:
        self.folder = folder
        # In order of length, so that a shard's texts fill whole batches.
        self.missing = dict(sorted(texts.items(), key=lambda item: (len(item[1]), item[1])))
        self.found: dict[bytes, np.ndarray] = {}
        self._read: set[Path] = set()

    def read_new_shards(self) -> list[Path]:
        """Take the missing texts from shards not read before, and return the damaged shards."""
        damaged = []
        for path in sorted(set(self.folder.glob("*.npy")) - self._read):
            if (shard := _read_shard(path)) is None:
                damaged.append(path)
                continue
            self._read.add(path)
            (index, rows), start = shard, 0
            for digest, tokens in index.tolist():
                if self.missing.pop(digest, None) is not None:
                    self.found[digest] = rows[start : start + tokens]
                start += tokens
        return damaged

    @contextmanager
    def claim(self) -> Iterator[np.ndarray]:
        """Yield the index of the next shard to make, which is empty if no text is left to claim.

        A claim is a file with that index. It holds while its lock does, so it ends with its
        worker. Claims are made, tested and removed only under the folder's lock.
        """
        self.folder.mkdir(parents=True, exist_ok=True)
        with ExitStack() as held:
            with FileLock(self.folder / "claims.lock"):
                # Claims first: a worker writes its shard before it lets go of its claim.
                taken = _claimed_texts(self.folder)
                for path in self.read_new_shards():
                    logging.getLogger(__name__).warning(f"{path} is damaged, and is made again.")
                    path.unlink(missing_ok=True)
                free = [(d, len(text)) for d, text in self.missing.items() if d not in taken]
                index = np.array(free[:SHARD_TEXTS], _INDEX)
                if free:
                    path = _shard_path(self.folder, index)
                    held.enter_context(FileLock(path.with_suffix(".lock")))
                    path.with_suffix(".claim").write_bytes(index.tobytes())
            yield index


def _claimed_texts(folder: Path) -> set[bytes]:
    """Return the digests in live claims, and remove what finished or killed workers left."""
    digests = set()
    for claim in list(folder.glob("*.claim")):
        try:
            with FileLock(claim.with_suffix(".lock"), timeout=0):
                pass
        except Timeout:
            digests.update(np.frombuffer(claim.read_bytes(), _INDEX)["digest"].tolist())
        else:
            for suffix in (".partial", ".lock", ".claim"):
                claim.with_suffix(suffix).unlink(missing_ok=True)
    return digests


def _shard_path(folder: Path, index: np.ndarray) -> Path:
    return folder / f"{hashlib.sha256(index.tobytes()).hexdigest()}.npy"


def _write_shard(path: Path, index: np.ndarray, rows: np.ndarray) -> None:
    """Write both arrays as the fields of one record, so that one rename publishes them."""
    shard = np.empty(1, [("index", _INDEX, index.shape), ("rows", rows.dtype, rows.shape)])
    shard["index"], shard["rows"] = index, rows
    with replacing(path) as partial, partial.open("wb") as file:
        np.save(file, shard)
    if _read_shard(path) is None:  # It would be made again without end.
        raise OSError(f"{path} was written, but cannot be read back.")


def _read_shard(path: Path) -> tuple[np.ndarray, np.ndarray] | None:
    """Return a shard's index and rows, or None if it is missing or damaged."""
    with suppress(FileNotFoundError, ValueError, IndexError, TypeError, SyntaxError, TokenError):
        shard = np.asarray(np.lib.format.open_memmap(path, mode="r"))
        index, rows = shard["index"][0], shard["rows"][0]
        if _shard_path(path.parent, index) == path and index["tokens"].sum() == len(rows):
            return index, rows
    return None
