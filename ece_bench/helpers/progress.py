"""The callback through which long work reports its progress."""

from collections.abc import Callable

# Called with what is being done, the steps done and the steps in all (0 if unknown).
Progress = Callable[[str, int, int], None]


def no_progress(stage: str, done: int, total: int) -> None:
    """The Progress that shows nothing."""
