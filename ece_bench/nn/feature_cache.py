"""Frozen features on disk, memory-mapped so that all workers share one copy."""

import hashlib
import json
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from ece_bench.adapter import Progress
from ece_bench.atomic import replacing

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
    for patience in (0, -1):
        for path, numbers in shards:
            if path.exists():
                continue
            progress("encoding texts", sum(path.exists() for path, _ in shards), len(shards))
            try:
                with FileLock(path.with_suffix(".lock"), timeout=patience):
                    if not path.exists():
                        rows = np.concatenate(encode([texts[number] for number in numbers]))
                        with replacing(path) as partial, partial.open("wb") as file:
                            np.save(file, rows)
            except Timeout:
                continue

    features: dict[int, np.ndarray] = {}
    for path, numbers in shards:
        ends = np.cumsum([len(texts[number]) for number in numbers])
        stored = np.asarray(np.load(path, mmap_mode="r"))
        features.update(zip(numbers, np.split(stored, ends[:-1]), strict=True))
    return [features[number] for number in range(len(texts))]
