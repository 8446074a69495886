"""Parsing the options that several commands share."""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Annotated, Any

from typer import Option

_READ_OPTIONS = {
    "encoding": Annotated[
        str | None,
        Option(metavar="NAME", help="The encoding of files that are not UTF-8, such as cp1252."),
    ],
    "relations": Annotated[
        list[str] | None,
        Option(metavar="A,B", help="The causal relation labels, in annotations that have several."),
    ],
}


def comma_separated(values: Sequence[str] | None) -> list[str] | None:
    """Return the names in a repeatable `A,B` option, or None if it was not given."""
    names = [name.strip() for listed in values or () for name in listed.split(",")]
    return list(filter(None, names)) if values else None


def with_read_options(command: Callable[..., None], names: Sequence[str]) -> Callable[..., None]:
    """Add `--encoding` or `--relations` to a command. They apply to every file that it reads."""

    @functools.wraps(command)
    def run(encoding: str | None = None, relations: list[str] | None = None, **given: Any) -> None:
        from ece_bench.data import reading_with

        with reading_with(encoding, comma_separated(relations)):
            command(**given)

    # Typer takes a command's options from its signature and annotations.
    added = {name: _READ_OPTIONS[name] for name in names}
    signature = inspect.signature(command)
    parameters = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in added.items()
    ]
    run.__dict__["__signature__"] = signature.replace(
        parameters=[*signature.parameters.values(), *parameters]
    )
    run.__annotations__ = command.__annotations__ | added
    return run
