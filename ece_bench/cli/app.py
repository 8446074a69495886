"""The `ece-bench` command. Each command's module imports its heavy parts only when it runs."""

import importlib

import typer

from ece_bench.cli.terminal import errors_as_messages

COMMANDS = (
    "run",
    "score",
    "compare",
    "report",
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
for name in COMMANDS:
    app.command(name)(importlib.import_module(f"ece_bench.cli.{name.replace('-', '_')}").command)


def main() -> None:
    with errors_as_messages():
        app()
