"""Changes to nested settings, as `--set key=value` gives them."""

from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from typing import Any

from ece_bench.config.yaml_file import MAX_DEPTH, parse_yaml
from ece_bench.errors import InputError


def parse_assignments(assignments: Iterable[str] | None, option: str = "--set") -> dict[str, Any]:
    """Turn `key=value` strings into a mapping. Each value is read as YAML."""
    values: dict[str, Any] = {}
    for assignment in assignments or ():
        key, equals, value = (part.strip() for part in assignment.partition("="))
        if not (key and equals):
            raise InputError(f"{option} {assignment!r}: expected key=value.")
        if key in values:
            raise InputError(f"{option}: {key!r} is given twice.")
        values[key] = parse_yaml(value, f"{option} {key}")
    return values


def with_overrides(values: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Return a copy of nested `values` with `overrides` merged in.

    A dotted key of `overrides` is a path. Keys inside a value are data, such as `Life.Die`.
    """
    merged = dict(values)
    for dotted, value in overrides.items():
        if len(path := str(dotted).split(".")) > MAX_DEPTH + 1:
            raise InputError(f"The key {dotted[:40]!r} is nested more than {MAX_DEPTH} deep.")
        merged = _merged(merged, reduce(lambda inner, key: {key: inner}, reversed(path), value))
    return merged


def _merged(old: Any, new: Any) -> Any:
    if not isinstance(new, dict):
        return new
    kept = old if isinstance(old, dict) else {}
    return kept | {key: _merged(kept.get(key), value) for key, value in new.items()}


def dotted_items(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each value of nested settings with its dotted key."""
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from dotted_items(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", list(value) if isinstance(value, tuple) else value
