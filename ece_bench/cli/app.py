"""The `ece-bench` command. Each command's module imports its heavy parts only when it runs."""

import importlib
from typing import Annotated

import typer

from ece_bench.cli.options import with_read_options
from ece_bench.helpers.console import errors_as_messages
from ece_bench.version import __version__

COMMANDS = (
    "run",
    "score",
    "import",
    "submission",
    "compare",
    "report",
    "table",
    "predict",
    "data",
    "list",
    "new-adapter",
    "check-adapter",
    "speed",
)
# The commands that read users' data, with the options that say how.
READ_OPTIONS = {
    **dict.fromkeys(
        ("run", "score", "import", "compare", "report", "table", "data", "speed"),
        ("encoding", "relations"),
    ),
    "predict": ("encoding",),
}

app = typer.Typer(
    help="A benchmark for Event Causality Extraction.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"ece-bench {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    pass


for name in COMMANDS:
    command = importlib.import_module(f"ece_bench.cli.{name.replace('-', '_')}").command
    app.command(name)(
        with_read_options(command, READ_OPTIONS[name]) if name in READ_OPTIONS else command
    )


def main() -> None:
    """Run the command line."""
    with errors_as_messages():
        app()
