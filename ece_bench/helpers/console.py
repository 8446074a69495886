"""Logs, progress bars, columns and error messages on the terminal."""

import io
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

from rich import progress
from rich.console import Console

from ece_bench.errors import InputError, TrainingError
from ece_bench.helpers.escaping import one_line, printable
from ece_bench.helpers.progress import Progress

# Results go to stdout, progress and logs to stderr. A string is never read as markup.
stderr = Console(stderr=True, markup=False, emoji=False, highlight=False)


def log(message: str) -> None:
    """Write a line to stderr."""
    with suppress(OSError):  # A log on a full disk must not stop the training.
        stderr.print(printable(message), soft_wrap=True)


def print_columns(rows: Iterable[Sequence[object]]) -> None:
    """Print rows with the first column flush left and the others flush right."""
    from tabulate import tabulate

    cells = [[one_line(str(cell)) for cell in row] for row in rows]
    sides = ["left", *["right"] * (len(cells[0]) - 1)]
    print(tabulate(cells, tablefmt="plain", colalign=sides, disable_numparse=True))


@contextmanager
def errors_as_messages() -> Iterator[None]:
    """Turn an expected failure into one message and an exit status, with no traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        yield
    except (InputError, TrainingError, OSError) as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(1 if isinstance(error, TrainingError) else 2)


def progress_bars() -> progress.Progress:
    """Return progress bars on stderr. They draw nothing when it is not a terminal."""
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
    """Show one progress bar, and yield the callback that moves it."""
    with progress_bars() as bars:
        task = bars.add_task("", total=None)
        yield lambda stage, done, total: bars.update(
            task, description=printable(stage), completed=done, total=total or None
        )
