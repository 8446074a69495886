"""Users' text in a CSV file."""


def inert(cell: str) -> str:
    """Spreadsheets run a cell that starts like a formula, unless an apostrophe leads."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
