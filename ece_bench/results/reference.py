"""Finding the reference results, and keeping users' runs apart from them."""

import importlib.util
from pathlib import Path

# A folder with this file holds reference results.
MARKER_FILE = "REFERENCE.md"


def reference_folder() -> Path:
    """Return the folder of the reference results that are installed with the package."""
    package = importlib.util.find_spec("ece_results")
    assert package and package.origin
    return Path(package.origin).parent


def is_reference(folder: Path) -> bool:
    """Whether `folder` is, or lies inside, a folder of reference results."""
    folder = folder.resolve()
    return any((parent / MARKER_FILE).is_file() for parent in (folder, *folder.parents))


def default_results_folder() -> Path:
    """Return `results`, or `my-results` where `results` holds the reference results."""
    return Path("my-results" if (Path("results") / MARKER_FILE).is_file() else "results")
