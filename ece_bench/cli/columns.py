"""Plain columns that stay aligned around wide characters and are never cut to fit."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len

from ece_bench.cli.terminal import printable


def print_columns(rows: Iterable[Sequence[object]], left: int = 1) -> None:
    """The first `left` columns are flush left, the others flush right."""
    cells = [[printable(" ".join(str(cell).split())) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = []
        for index, (cell, width) in enumerate(zip(row, widths, strict=True)):
            gap = " " * (width - cell_len(cell))
            padded.append(cell + gap if index < left else gap + cell)
        print("  ".join(padded).rstrip())
