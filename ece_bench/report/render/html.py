"""The report as one self-contained HTML page."""

import gzip
import json
import math
import re
from base64 import b64encode
from collections.abc import Sequence
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from ece_bench.helpers.escaping import one_line
from ece_bench.metrics import METRIC_LABELS
from ece_bench.report.page import Page
from ece_bench.report.plot import Plot
from ece_bench.report.render.csv import to_csv
from ece_bench.report.render.latex import to_latex
from ece_bench.report.render.text import to_markdown
from ece_bench.report.tables import leaderboard
from ece_bench.report.tables.errors import ERROR_LABELS, ERROR_MEANINGS
from ece_bench.report.tables.table import Entry, Table

_METRIC_MEANINGS = {
    "eae": "arguments, each with its role and its event's type",
    "cet": "pairs of a cause type and an effect type",
    "ece": "arguments, each with its role, its side and the types of both events",
    "pair": "whole pairs, with both types and every argument right",
    "partial": "whole pairs with both types right, whose arguments overlap the gold's by half",
}


def to_html(page: Page) -> str:
    """Render the page. It loads nothing, and without JavaScript shows every table in turn."""
    environment = Environment(
        loader=PackageLoader("ece_bench.report.render"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"one_line": one_line, "image": _image, "scale": _scale}
    environment.globals |= {
        "metric_labels": METRIC_LABELS,
        "metric_meanings": _METRIC_MEANINGS,
        "error_labels": ERROR_LABELS,
        "error_meanings": ERROR_MEANINGS,
        "SIGNIFICANT": leaderboard.SIGNIFICANT,
    }
    # Three more forms of every table would double the page, but they compress well.
    copies = json.dumps({table.name: _copies(table) for table in page.tables})
    packed = b64encode(gzip.compress(copies.encode(), mtime=0)).decode()
    return environment.get_template("page.html").render(page=page, copies=packed)


def _copies(table: Table) -> dict[str, list[str]]:
    """Cut each format into a head, a piece for each row of the HTML table, and a tail.

    The page can then copy a table in the order that it was sorted in.
    """
    latex_head, rule, rest = to_latex(table).partition("\n\\midrule\n")
    latex_rows = re.match(r"(?s)(.*?\n)(\\bottomrule\n.*)", rest)
    markdown = re.match(r"(?s)(.*?\n\|:[-:|]*\n)((?:\|[^\n]*\n)*)(.*)", to_markdown(table))
    assert latex_rows and markdown
    csv_head, *csv_rows = _lines(to_csv([table]))
    csv_pieces = [
        piece
        for title, rows in table.body()
        for piece in [*[""] * bool(title), *(csv_rows.pop(0) for _ in rows)]
    ]
    return {
        "latex": [latex_head + rule, *_lines(latex_rows[1]), latex_rows[2]],
        "markdown": [markdown[1], *_lines(markdown[2]), markdown[3]],
        "csv": [csv_head, *csv_pieces, ""],
    }


def _lines(text: str) -> list[str]:
    """Split after each line, but keep LaTeX's rule with the heading under it."""
    return re.findall(r"(?:\\midrule\n)?.*\n", text)


def _image(plot: Plot) -> str:
    """Return a figure as a data address, without its indents and needless digits."""
    svg = plot.render("svg").decode()
    svg = re.sub(r"<[^>]*>", lambda tag: _short_tag(tag[0]), svg[svg.index("<svg") :])
    svg = re.sub(r">\s+<", "><", svg)
    return "data:image/svg+xml," + quote(svg, safe=" =:/;,()-")


def _short_tag(tag: str) -> str:
    return re.sub(r"(\.\d\d)\d{3,}", r"\1", " ".join(tag.split()))


def _scale(rows: Sequence[Sequence[Entry]]) -> tuple[int, int]:
    """Return round bounds that hold all of a leaderboard's scores and intervals."""
    values = [float(row[2].text) for row in rows if row[2].is_number]
    values += [float(value) for row in rows for value in row[3].fields.values()]
    low, high = min(values, default=0), max(values, default=100)
    return 5 * math.floor(low / 5), 5 * math.floor(high / 5) + 5
