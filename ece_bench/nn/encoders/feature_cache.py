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

# Raise it when the same key would give other features.
LAYOUT = 1
SHARD_TEXTS = 256
Encode = Callable[[Sequence[Sequence[int]]], list[np.ndarray]]


def cached_features(
    texts: Sequence[Sequence[int]], encode: Encode, key: str, folder: Path, progress: Progress
) -> list[np.ndarray]:
    """`encode(texts)`, computing only the shards that no run has stored under `key`.

    A shard is named by its content and appears whole or not at all, so a killed run loses at most
    one, and workers fill different shards side by side.
    """
    folder.mkdir(parents=True, exist_ok=True)
    order = sorted(range(len(texts)), key=lambda number: (len(texts[number]), texts[number]))
    shards = []
    for first in range(0, len(order), SHARD_TEXTS):
        numbers = order[first : first + SHARD_TEXTS]
        content = json.dumps([LAYOUT, key, [texts[number] for number in numbers]])
        shards.append((folder / f"{hashlib.sha256(content.encode()).hexdigest()}.npy", numbers))

    # First take the shards that no other worker is on; then wait for the rest.
    stored: dict[Path, np.ndarray] = {}
    for timeout in (0, -1):
        for path, numbers in shards:
            if path in stored:
                continue
            if (rows := _read_shard(path)) is None:
                progress("encoding texts", sum(path.exists() for path, _ in shards), len(shards))
                with suppress(Timeout), FileLock(path.with_suffix(".lock"), timeout=timeout):
                    rows = _make_shard(path, [texts[number] for number in numbers], encode)
            if rows is not None:
                stored[path] = rows

    features: dict[int, np.ndarray] = {}
    for path, numbers in shards:
        ends = np.cumsum([len(texts[number]) for number in numbers])
        features.update(zip(numbers, np.split(stored[path], ends[:-1]), strict=True))
    return [features[number] for number in range(len(texts))]


def _read_shard(path: Path) -> np.ndarray | None:
    """None if the shard is missing or cut short."""
    try:
        return np.asarray(np.load(path, mmap_mode="r"))
    except (FileNotFoundError, ValueError, EOFError):
        return None


def _make_shard(path: Path, texts: Sequence[Sequence[int]], encode: Encode) -> np.ndarray | None:
    """The caller holds the shard's lock, which another worker may have held to make it."""
    if _read_shard(path) is None:
        if path.exists():
            logging.getLogger(__name__).warning(f"{path} is damaged, and is made again.")
        rows = np.concatenate(encode(texts))
        with replacing(path) as partial, partial.open("wb") as file:
            np.save(file, rows)
    return _read_shard(path)
