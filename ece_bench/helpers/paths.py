"""Where downloads and cached features are kept."""

import os
from pathlib import Path

import platformdirs


def cache_dir() -> Path:
    return Path(os.environ.get("ECE_BENCH_CACHE") or platformdirs.user_cache_dir("ece-bench"))
