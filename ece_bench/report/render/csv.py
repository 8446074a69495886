"""Tables as CSV."""

import csv
import io
from collections.abc import Iterable

from ece_bench import stats
from ece_bench.helpers.escaping import escape_csv_formula, one_line
from ece_bench.report.marks import BETTER, WORSE
from ece_bench.report.tables.table import Entry, Table


def to_csv(tables: Iterable[Table]) -> str:
    """Render all `tables` as one CSV. Each row starts with its table's name and metadata."""
    records = [record for table in tables for record in _records(table)]
    output = io.StringIO()
    names = dict.fromkeys(name for record in records for name in record)
    writer = csv.DictWriter(output, names, lineterminator="\n")
    writer.writeheader()
    writer.writerows(records)
    return output.getvalue()


def _records(table: Table) -> list[dict[str, str]]:
    """Give deviations, marks and remarks their own columns, so that values parse as numbers."""
    rows = [row for _, body in table.body() for row in body]
    # Where a column and a metadata key share a name, as `seeds` does, keep the column.
    headings = [_escape(column.name or column.heading.lower()) for column in table.columns]
    metadata = {key: value for key, value in table.metadata.items() if key not in headings}
    data = {
        key: [_escape(value)] * len(rows)
        for key, value in {"table": table.name, **metadata}.items()
    }
    data["section"] = [_escape(section.title) for section in table.sections for _ in section.rows]
    for index, heading in enumerate(headings):
        entries = [row[index] for row in rows]
        data[heading] = [_value(entry) for entry in entries]
        marks = [entry.mark for entry in entries]
        extras = {
            "sd": [entry.deviation for entry in entries],
            "mark": [f"{mark.test} p<{stats.ALPHA}" if mark else "" for mark in marks],
            "direction": [("better" if m.better else "worse") if m else "" for m in marks],
            "remark": [entry.remark for entry in entries],
        }
        data |= {f"{heading} {name}": values for name, values in extras.items() if any(values)}
    notes = " ".join(table.notes).replace("; ± is", "; sd is").replace(f"{BETTER}/{WORSE}", "Marks")
    return [
        {name: values[index] for name, values in data.items()}
        | {name: _escape(value) for entry in row for name, value in entry.fields.items()}
        | {"notes": _escape(notes) if index == 0 else ""}
        for index, row in enumerate(rows)
    ]


def _value(entry: Entry) -> str:
    return entry.text.removeprefix("+") if entry.is_number else _escape(entry.text)


def _escape(text: str) -> str:
    return escape_csv_formula(one_line(text))
