"""Parsing the options that several commands share."""

from collections.abc import Sequence


def comma_separated(values: Sequence[str] | None) -> list[str] | None:
    """Return the names in a repeatable `A,B` option, or None if it was not given."""
    names = [name.strip() for listed in values or () for name in listed.split(",")]
    return list(filter(None, names)) if values else None
