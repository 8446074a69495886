"""Keeping users' runs apart from the reference results, which a clone has in `results/`."""

from pathlib import Path

# A folder with this file holds reference results.
MARKER_FILE = "REFERENCE.md"


def is_reference(folder: Path) -> bool:
    """Whether `folder` is, or lies inside, a folder of reference results."""
    folder = folder.resolve()
    return any((parent / MARKER_FILE).is_file() for parent in (folder, *folder.parents))


def default_results_folder() -> Path:
    """Return `results`, or `my-results` where `results` holds the reference results."""
    return Path("my-results" if (Path("results") / MARKER_FILE).is_file() else "results")
