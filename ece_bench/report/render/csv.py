"""Tables as CSV."""

from collections.abc import Iterable

import pandas as pd

from ece_bench.helpers.escaping import escape_csv_formula, one_line
from ece_bench.report.tables.table import Entry, Table


def to_csv(tables: Iterable[Table]) -> str:
    """Render all `tables` as one CSV. Each row starts with its table's name and metadata."""
    frames = [_frame(table) for table in tables]
    return pd.concat(frames).to_csv(index=False, lineterminator="\n")


def _frame(table: Table) -> pd.DataFrame:
    """Give deviations, marks and remarks their own columns, so that values parse as numbers."""
    rows = [row for _, body in table.body() for row in body]
    # Where a column and a metadata key share a name, as `seeds` does, keep the column.
    headings = {column.heading.lower() for column in table.columns}
    metadata = {key: value for key, value in table.metadata.items() if key not in headings}
    data = {
        key: [_escape(value)] * len(rows)
        for key, value in {"table": table.name, **metadata}.items()
    }
    data["section"] = [section.title for section in table.sections for _ in section.rows]
    for index, column in enumerate(table.columns):
        entries = [row[index] for row in rows]
        heading = column.heading.lower()
        data[heading] = [_value(entry) for entry in entries]
        extras = {
            "sd": [entry.deviation for entry in entries],
            "mark": ["wilcoxon p<0.05" if entry.significant else "" for entry in entries],
            "remark": [entry.remark for entry in entries],
        }
        data |= {f"{heading} {name}": values for name, values in extras.items() if any(values)}
    notes = " ".join(table.notes).replace("; ± is", "; sd is").replace("† marks", "A mark flags")
    data["notes"] = [_escape(notes) if i == 0 else "" for i in range(len(rows))]
    return pd.DataFrame(data, dtype=object)


def _value(entry: Entry) -> str:
    return entry.text.removeprefix("+") if entry.is_number else _escape(entry.text)


def _escape(text: str) -> str:
    return escape_csv_formula(one_line(text))
