"""Changes to nested settings, as `--set key=value` gives them."""

from collections.abc import Iterable, Iterator, Mapping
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
    """Return a copy of nested `values` with `overrides` merged in. A dotted key is a path."""
    merged = dict(values)
    for dotted, value in overrides.items():
        if str(dotted).count(".") > MAX_DEPTH:
            raise InputError(f"The key {dotted[:40]!r} is nested more than {MAX_DEPTH} deep.")
        key, _, rest = str(dotted).partition(".")
        change = {rest: value} if rest else value
        if isinstance(change, dict):
            inner = merged.get(key)
            change = with_overrides(inner if isinstance(inner, dict) else {}, change)
        merged[key] = change
    return merged


def dotted_items(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each value of nested settings with its dotted key."""
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from dotted_items(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", list(value) if isinstance(value, tuple) else value
