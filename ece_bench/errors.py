"""The errors that reach users as one message, without a traceback."""

import difflib
from collections.abc import Iterable
from pathlib import Path


class InputError(Exception):
    """Bad input: a file, a name or a setting. The command line exits 2.

    For an error in settings, `place` is the path of keys to the value, and `name` is the unknown
    name if there is one. With them, the line can be found in a YAML file.
    """

    def __init__(self, message: str, place: tuple[str | int, ...] = (), name: str = "") -> None:
        super().__init__(message)
        self.place, self.name = place, name


class TrainingError(Exception):
    """Training cannot go on, as after a NaN loss."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> InputError:
    """Return the error for a mistyped name, which suggests the nearest known one."""
    names = sorted(known)
    near = difflib.get_close_matches(name, names, n=1)
    hint = f"Did you mean {near[0]!r}?" if near else f"Known: {', '.join(names) or 'none'}."
    return InputError(f"Unknown {kind} {name!r}. {hint}", name=name)


def refuse_newer_format(path: Path, stored: int, readable: int) -> None:
    """Raise if a file's format version is newer than this release reads."""
    if stored > readable:
        raise InputError(
            f"{path}: format version {stored} is newer than this ECE-Bench reads ({readable}). "
            "Upgrade ECE-Bench."
        )
