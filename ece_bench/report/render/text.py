"""Tables as plain text and as markdown."""

import html
import re
from collections.abc import Callable

from tabulate import tabulate

from ece_bench.helpers.escaping import one_line
from ece_bench.report.names import author_and_year
from ece_bench.report.tables.table import Entry, Table

_MARKUP = re.compile(r"[\\`*\[\]|~$@#]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.")
# An & or < before a space cannot start an entity or a tag, so it needs no escape.
_HTML = re.compile(r"[&<](?! )|>")


def to_plain(table: Table) -> str:
    """Render a table as aligned plain text, for a terminal."""
    grid = _grid(table, "simple", lambda e: one_line(e.text + e.suffix), lambda t: f"{t}:")
    return "\n".join(
        [one_line(f"{table.title}. {table.metadata_line}"), grid, *map(one_line, table.notes)]
    )


def to_markdown(table: Table, cite: bool = False) -> str:
    """Render a table as markdown, with its title and notes. `cite` adds authors and years."""

    def show(entry: Entry) -> str:
        text = escape_markdown(entry.text)
        text += f" ({author_and_year(entry.source)})" if cite and entry.source else ""
        return (f"**{text}**" if entry.bold else text) + entry.suffix

    blocks = [
        f"### {escape_markdown(table.title)}",
        escape_markdown(table.subtitle),
        _grid(table, "pipe", show, lambda title: f"*{escape_markdown(title)}*"),
        escape_markdown(" ".join(table.notes)),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def escape_markdown(text: str) -> str:
    """Return `text` as one line that markdown shows literally."""
    escaped = _MARKUP.sub(r"\\\g<0>", one_line(text))
    return _HTML.sub(lambda match: html.escape(match[0]), escaped)


def _grid(
    table: Table, style: str, show: Callable[[Entry], str], heading: Callable[[str], str]
) -> str:
    lines = []
    for title, rows in table.body():
        if title:
            lines.append([heading(title), *[""] * (len(table.columns) - 1)])
        lines += [[show(entry) for entry in row] for row in rows]
    headers = [show(Entry(column.heading)) for column in table.columns]
    # Parsing numbers would turn 1.20 into 1.2, and a model named 1e5 into 100000.
    return tabulate(lines, headers, tablefmt=style, disable_numparse=True)
