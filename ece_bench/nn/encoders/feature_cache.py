"""Frozen features on disk, memory-mapped so that all workers share one copy."""

import hashlib
import json
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from ece_bench.helpers.atomic import replacing
from ece_bench.helpers.progress import Progress

# Raise it when a change to the code gives different features for the same key.
CACHE_VERSION = 1
SHARD_TEXTS = 256
Encode = Callable[[Sequence[Sequence[int]]], list[np.ndarray]]


def cached_features(
    texts: Sequence[Sequence[int]], encode: Encode, key: str, folder: Path, progress: Progress
) -> list[np.ndarray]:
    """Return `encode(texts)`, computing only the shards that are not yet cached under `key`.

    A shard is named by a hash of its input and written atomically, so a killed run loses at most
    one, and workers can fill different shards in parallel.
    """
    folder.mkdir(parents=True, exist_ok=True)
    order = sorted(range(len(texts)), key=lambda index: (len(texts[index]), texts[index]))
    shards = []
    for first in range(0, len(order), SHARD_TEXTS):
        indices = order[first : first + SHARD_TEXTS]
        content = json.dumps([CACHE_VERSION, key, [texts[index] for index in indices]])
        shards.append((folder / f"{hashlib.sha256(content.encode()).hexdigest()}.npy", indices))

    # First take the shards that no other worker has locked; then wait for the rest.
    stored: dict[Path, np.ndarray] = {}
    for timeout in (0, -1):
        for path, indices in shards:
            if path in stored:
                continue
            if (rows := _read_shard(path)) is None:
                progress("encoding texts", sum(path.exists() for path, _ in shards), len(shards))
                with suppress(Timeout), FileLock(path.with_suffix(".lock"), timeout=timeout):
                    rows = _make_shard(path, [texts[index] for index in indices], encode)
            if rows is not None:
                stored[path] = rows

    features: dict[int, np.ndarray] = {}
    for path, indices in shards:
        ends = np.cumsum([len(texts[index]) for index in indices])
        features.update(zip(indices, np.split(stored[path], ends[:-1]), strict=True))
    return [features[index] for index in range(len(texts))]


def _read_shard(path: Path) -> np.ndarray | None:
    """Return the shard, or None if it is missing or truncated."""
    try:
        return np.asarray(np.load(path, mmap_mode="r"))
    except (FileNotFoundError, ValueError, EOFError):
        return None


def _make_shard(path: Path, texts: Sequence[Sequence[int]], encode: Encode) -> np.ndarray | None:
    """Compute the shard, unless another worker just did. The caller holds its lock."""
    if _read_shard(path) is None:
        if path.exists():
            logging.getLogger(__name__).warning(f"{path} is damaged, and is made again.")
        rows = np.concatenate(encode(texts))
        with replacing(path) as partial, partial.open("wb") as file:
            np.save(file, rows)
    return _read_shard(path)
