"""The `check-adapter` command."""

from typing import Annotated

import typer
from typer import Argument, Option

from ece_bench.errors import unknown_name
from ece_bench.helpers.console import progress_bar
from ece_bench.helpers.escaping import printable


def command(
    spec: Annotated[str, Argument(help="A model's name, module:Class or file.py:Class.")],
    assignments: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Change one of the model's settings."),
    ] = None,
    profile: Annotated[str, Option(help="A built-in name or a YAML file.")] = "tiny",
    language: Annotated[str, Option(help="The examples' language: zh or en.")] = "zh",
) -> None:
    """Check that a model meets the adapter contract. Exits 1 if a check fails."""
    from ece_bench.config.overrides import parse_assignments, with_overrides
    from ece_bench.testing import check_adapter

    if language not in ("zh", "en"):
        raise unknown_name("language", language, ("zh", "en"))
    settings = with_overrides({}, parse_assignments(assignments))
    with progress_bar() as progress:
        results = check_adapter(
            spec,
            settings,
            profile=profile,
            language="zh" if language == "zh" else "en",
            progress=progress,
        )
    for result in results:
        status = "FAILED" if result.status == "failed" else result.status
        print(printable(f"{status:<8} {result.name:<11} {result.message}"))
    if any(result.status == "failed" for result in results):
        raise typer.Exit(1)
