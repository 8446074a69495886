"""Tables as CSV."""

from collections.abc import Iterable

import pandas as pd

from ece_bench.helpers.escaping import escape_csv_formula, one_line
from ece_bench.report.table import Entry, Table


def to_csv(tables: Iterable[Table]) -> str:
    """One CSV for all `tables`: a row names its table and source, and fills its table's columns."""
    frames = [_frame(table) for table in tables]
    return pd.concat(frames).to_csv(index=False, lineterminator="\n")


def _frame(table: Table) -> pd.DataFrame:
    """Deviations, marks and remarks get columns of their own, so that numbers stay numbers."""
    rows = [(section.title, row) for section in table.sections for row in section.rows]
    entries = [row for _, body in table.body() for row in body]
    # A column of the table, such as each row's seed count, says more than a fact of that name.
    headings = {column.heading.lower() for column in table.columns}
    facts = {key: value for key, value in table.facts.items() if key not in headings}
    data = {
        key: [_text(value)] * len(rows) for key, value in {"table": table.name, **facts}.items()
    }
    data["section"] = [title for title, _ in rows]
    for index, column in enumerate(table.columns):
        cells = [row[index] for row in entries]
        heading = column.heading.lower()
        data[heading] = [_value(cell) for cell in cells]
        extras = {
            "sd": [cell.deviation for cell in cells],
            "mark": ["wilcoxon p<0.05" if cell.significant else "" for cell in cells],
            "remark": [cell.remark for cell in cells],
        }
        data |= {f"{heading} {name}": values for name, values in extras.items() if any(values)}
    notes = " ".join(table.notes).replace("; ± is", "; sd is").replace("† marks", "A mark flags")
    data["notes"] = [_text(notes) if i == 0 else "" for i in range(len(rows))]
    return pd.DataFrame(data, dtype=object)


def _value(entry: Entry) -> str:
    return entry.text.removeprefix("+") if entry.is_number else _text(entry.text)


def _text(text: str) -> str:
    return escape_csv_formula(one_line(text))
