"""Environment variables: the one that names the cache, and those set for a new process."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs


def cache_dir() -> Path:
    """Return the folder of downloads and cached features."""
    return Path(os.environ.get("ECE_BENCH_CACHE") or platformdirs.user_cache_dir("ece-bench"))


@contextmanager
def environment_variable(name: str, value: str) -> Iterator[None]:
    """Set a variable for the processes that are started inside this block."""
    before = os.environ.get(name)
    os.environ[name] = value
    try:
        yield
    finally:
        if before is None:
            del os.environ[name]
        else:
            os.environ[name] = before
