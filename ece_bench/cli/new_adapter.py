"""The `new-adapter` command."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from ece_bench.helpers.escaping import printable


def command(
    name: Annotated[str, typer.Argument(help="The model's name, such as my-model.")],
    out: Annotated[Path, typer.Option(help="The folder to write to.")] = Path(),
) -> None:
    """Write a working adapter to start from."""
    from ece_bench.testing.scaffold import new_adapter

    spec = printable(new_adapter(name, out))
    print(f"Wrote {spec.rpartition(':')[0]}. Check it, then run it:")
    print(f"  ece-bench check-adapter {shlex.quote(spec)}")
    print(f"  ece-bench run demo --models {shlex.quote(spec)}")
