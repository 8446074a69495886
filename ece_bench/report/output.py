"""Producing a report in any format, as one document or as a folder of files.

Jinja and matplotlib are slow to import, so each is imported only by a format that needs it.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ece_bench.errors import InputError, unknown_name
from ece_bench.report.build import Chapter
from ece_bench.report.names import BIBTEX_FILE, bibtex
from ece_bench.report.render.csv import to_csv
from ece_bench.report.render.latex import LAYOUTS, to_latex
from ece_bench.report.render.text import escape_markdown, to_markdown
from ece_bench.report.tables.table import Table

_SUFFIXES = {"markdown": "md", "latex": "tex", "csv": "csv", "html": "html"}
_TABLE_FORMATS = ("markdown", "latex", "csv")
_FIGURE_FORMATS = {"markdown": "svg", "latex": "pdf"}
# Each by its name or path.
Datasets = str | Path | Sequence[str | Path] | None


def render_table(
    table: Table, format: str = "markdown", *, layout: str = "wide", cite: bool = False
) -> str:
    """Return one table as "markdown", "latex" or "csv".

    In LaTeX, `layout` is "wide" (a float across both columns), "column" (a float in one) or
    "tabular" (no float). `cite` cites each model's source, from the entries of `bibtex()`.
    """
    if format not in _TABLE_FORMATS:
        raise unknown_name("format", format, _TABLE_FORMATS)
    if layout not in LAYOUTS:
        raise unknown_name("layout", layout, LAYOUTS)
    if format == "csv":
        return to_csv([table])
    return to_latex(table, layout, cite) if format == "latex" else to_markdown(table, cite)


def render_report(
    chapters: Sequence[Chapter],
    format: str = "markdown",
    texts: Datasets = None,
    *,
    layout: str = "wide",
    cite: bool = False,
) -> str:
    """Return the report as one document.

    `texts` names one or more datasets whose test texts the HTML page should show. `layout` and
    `cite` are as in `render_table`.
    """
    _check_formats([format], texts)
    if format == "html":
        from ece_bench.report.page import build_page
        from ece_bench.report.render.html import to_html

        datasets = [texts] if isinstance(texts, str | Path) else texts or ()
        return to_html(build_page(chapters, datasets))
    if format == "csv":
        return to_csv(table for chapter in chapters for table in chapter.tables)
    blocks = []
    for chapter in chapters:
        blocks += [f"## {escape_markdown(chapter.title)}\n"] if format == "markdown" else []
        blocks += [render_table(t, format, layout=layout, cite=cite) for t in chapter.tables]
    return "\n".join(blocks)


def write_report(
    chapters: Sequence[Chapter],
    out: str | Path,
    formats: Sequence[str] = ("markdown",),
    texts: Datasets = None,
    figures: bool = True,
    *,
    layout: str = "wide",
    cite: bool = False,
) -> list[Path]:
    """Write a file for each table and figure, or one HTML page, and return the paths.

    LaTeX comes with a BibTeX file. Other files in `out` are left alone.
    """
    _check_formats(formats, texts)
    files: dict[str, bytes] = {}
    for format in formats:
        if format == "html":
            files["report.html"] = render_report(chapters, format, texts).encode()
            continue
        for chapter in chapters:
            for table in chapter.tables:
                text = render_table(table, format, layout=layout, cite=cite)
                files[f"{table.name}.{_SUFFIXES[format]}"] = _encode(text, format)
            files.update(_figure_files(chapter, format) if figures else ())
        if format == "latex":
            files[BIBTEX_FILE] = bibtex().encode()
    folder = Path(out)
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return [folder / name for name in files]


def _check_formats(formats: Sequence[str], texts: Datasets) -> None:
    for name in formats:
        if name not in _SUFFIXES:
            raise unknown_name("format", name, _SUFFIXES)
    if texts is not None and "html" not in formats:
        raise InputError("Texts are shown only on the HTML page: add --format html.")


def _encode(text: str, format: str) -> bytes:
    # Excel misreads non-ASCII text in a file without a byte-order mark.
    return text.encode("utf-8-sig" if format == "csv" and not text.isascii() else "utf-8")


def _figure_files(chapter: Chapter, format: str) -> Iterator[tuple[str, bytes]]:
    if suffix := _FIGURE_FORMATS.get(format):
        from ece_bench.report.figures import plots

        for plot in plots(chapter):
            yield f"{plot.name}.{suffix}", plot.render(suffix)
