"""The hidden files that stand next to a cell's folder."""

from pathlib import Path


def hidden_sibling(cell: Path, kind: str) -> Path:
    """Return the path of one such file, such as the cell's lock."""
    return cell.with_name(f".{cell.name}.{kind}")


def redo_mark(cell: Path) -> Path:
    """Return the file that `run --force` puts beside a cell, until it has been trained again."""
    return hidden_sibling(cell, "redo")
