"""The `ece-bench` command. Each command's module imports its heavy parts only when it runs."""

import importlib
import importlib.util
import sys

import typer

from ece_bench.cli.terminal import printable
from ece_bench.errors import InputError, TrainingError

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
    module = f"ece_bench.cli.{name.replace('-', '_')}"
    if importlib.util.find_spec(module):
        app.command(name)(importlib.import_module(module).command)


def main() -> None:
    try:
        app()
    except (InputError, TrainingError, OSError) as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(1 if isinstance(error, TrainingError) else 2)
