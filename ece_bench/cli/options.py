"""Option values that several commands read alike."""

from collections.abc import Sequence


def comma_separated(values: Sequence[str] | None) -> list[str] | None:
    """The names in a repeatable `A,B` option; None when it was not given."""
    names = [name.strip() for listed in values or () for name in listed.split(",")]
    return list(filter(None, names)) if values else None
