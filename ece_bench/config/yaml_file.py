"""Reading YAML 1.2 of bounded size, and pointing an error at its line."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, MappingNode, Node, SequenceNode, YAMLError
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.constructor import DuplicateKeyError, SafeConstructor

from ece_bench.data.files import read_text
from ece_bench.errors import InputError

MAX_BYTES = 250_000
MAX_DEPTH = 30
MAX_VALUES = 20_000  # after aliases are expanded
_TOO_DEEP = f"nested more than {MAX_DEPTH} deep"
Place = tuple[str | int, ...]


class _Constructor(SafeConstructor):
    """Leaves a date as text, since a row may be named after one."""


_Constructor.add_constructor("tag:yaml.org,2002:timestamp", SafeConstructor.construct_yaml_str)


def parse_yaml(text: str, source: str) -> Any:
    """Return the values in `text`. An error names `source` and the line."""
    yaml = _parser()
    try:
        with warnings.catch_warnings(action="ignore"):  # of a reused anchor, which is legal
            if (root := yaml.compose(text)) is None:
                return None
            if next(islice(_nodes(root), MAX_VALUES, None), None):
                raise ValueError(f"expands to more than {MAX_VALUES:,} values")
            return yaml.constructor.construct_document(root)
    # ruamel.yaml raises the built-in errors too, as for `!!bool maybe`.
    except (YAMLError, ValueError, TypeError, OverflowError, LookupError, AssertionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{source}, line {mark.line + 1}" if mark else source
        raise InputError(f"{place}: {_cause(error)}") from None


def read_yaml(path: Path) -> dict[str, Any]:
    """Return the mapping in a YAML file."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_BYTES:,} bytes")
    values = parse_yaml(read_text(path), str(path))
    if not isinstance(values, dict):
        raise InputError(f"{path}, line 1: expected lines of the form `key: value`")
    return values


@contextmanager
def locating_errors(path: Path) -> Iterator[None]:
    """Add the file and line to an InputError about a value that is written in `path`."""
    try:
        yield
    except InputError as error:
        nodes = list(_nodes(_parser().compose(read_text(path))))
        inside = [node for place, node in nodes if place[: len(error.place)] == error.place]
        # An unknown name may also stand elsewhere, as under `overrides`.
        named = [
            node
            for node in inside or [node for _, node in nodes]
            if error.name and isinstance(node.value, str) and error.name in node.value.split(".")
        ]
        found = named or (inside if error.place else [])
        if not found:
            raise
        cause = str(error).removeprefix(f"{path}: ")
        raise InputError(f"{path}, line {found[0].start_mark.line + 1}: {cause}") from None


def _parser() -> YAML:
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor, yaml.max_depth = _Constructor, MAX_DEPTH
    return yaml


def _nodes(node: Node, place: Place = ()) -> Iterator[tuple[Place, Node]]:
    """Yield every node with its place, following aliases. A key has the place of its value."""
    if len(place) > MAX_DEPTH:
        raise ValueError(f"{_TOO_DEEP}, or an alias refers to itself")
    yield place, node
    if isinstance(node, MappingNode):
        for key, value in node.value:
            if not isinstance(key.value, str):
                raise ValueError("a key must be a name")
            yield (*place, key.value), key
            yield from _nodes(value, (*place, key.value))
    elif isinstance(node, SequenceNode):
        for index, item in enumerate(node.value):
            yield from _nodes(item, (*place, index))


def _cause(error: Exception) -> str:
    parts = (getattr(error, "context", None), getattr(error, "problem", None))
    cause = ", ".join(filter(None, parts)) or str(error).partition("\n")[0]
    if isinstance(error, MaxDepthExceededError):
        return _TOO_DEEP
    if isinstance(error, DuplicateKeyError):
        return str(error.problem).partition(" with value")[0]  # The value may be a secret.
    return "YAML does not allow a tab here; use spaces" if r"'\t'" in cause else cause
