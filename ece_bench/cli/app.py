"""The `ece-bench` command. Each command's module imports its heavy parts only when it runs."""

import importlib
from typing import Annotated

import typer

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
    app.command(name)(importlib.import_module(f"ece_bench.cli.{name.replace('-', '_')}").command)


def main() -> None:
    """Run the command line."""
    with errors_as_messages():
        app()
