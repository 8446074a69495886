"""The versions of the code and libraries that made a result."""

import hashlib
import importlib.util
import platform
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

from ece_bench.version import __version__

_PACKAGES = ("ece_bench", "ece_baselines", "ece_experiments", "dualcor")
_LIBRARIES = ("torch", "transformers", "pytorch-crf", "scikit-learn", "numpy", "scipy")


@cache
def _code_digest() -> str:
    """Tells apart two states of the code that share a version number."""
    digest = hashlib.sha256()
    for package in _PACKAGES:
        spec = importlib.util.find_spec(package)
        assert spec and spec.origin
        for path in sorted(Path(spec.origin).parent.rglob("*")):
            if path.suffix in (".py", ".yaml", ".jsonl"):
                digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def versions() -> dict[str, str]:
    """Return the version of ECE-Bench, of Python and of each installed library that matters."""
    found = {"ece-bench": __version__, "code": _code_digest(), "python": platform.python_version()}
    for library in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            found[library] = metadata.version(library)
    return found
