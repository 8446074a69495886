"""Terminal output in which users' text stays text."""

import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress
from rich.console import Console

from ece_bench.adapter import Progress
from ece_bench.errors import InputError, TrainingError

# Results go to stdout, progress and logs to stderr. A string is never read as markup.
stderr = Console(stderr=True, markup=False, emoji=False, highlight=False)

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` with the characters that would steer a terminal written as escapes."""
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


@contextmanager
def errors_as_messages() -> Iterator[None]:
    """Around a command: an expected failure is one message and an exit status, not a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        yield
    except (InputError, TrainingError, OSError) as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(1 if isinstance(error, TrainingError) else 2)


def progress_bars() -> progress.Progress:
    """Bars on stderr, with the time left; they draw nothing when it is not a terminal."""
    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=stderr,
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
        disable=not stderr.is_terminal,
    )


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """One bar, as the callback that models and readers take. A total of 0 means unknown."""
    with progress_bars() as bars:
        task = bars.add_task("", total=None)
        yield lambda stage, done, total: bars.update(
            task, description=printable(stage), completed=done, total=total or None
        )
