"""The errors that reach users as one message, without a traceback."""

import difflib
from collections.abc import Iterable
from pathlib import Path


class InputError(Exception):
    """Bad input: a file, a name or a setting. The command line exits 2."""


class TrainingError(Exception):
    """Training cannot go on, as after a NaN loss."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a mistyped name, with the nearest known one."""
    names = sorted(known)
    near = difflib.get_close_matches(name, names, n=1)
    hint = f"Did you mean {near[0]!r}?" if near else f"Known: {', '.join(names) or 'none'}."
    return InputError(f"Unknown {kind} {name!r}. {hint}")


def refuse_newer_format(path: Path, stored: int, readable: int) -> None:
    if stored > readable:
        raise InputError(
            f"{path}: format version {stored} is newer than this ECE-Bench reads ({readable}). "
            "Upgrade ECE-Bench."
        )
