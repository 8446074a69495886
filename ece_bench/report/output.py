"""Producing a report in any format, as one document or as a folder of files.

pandas, Jinja and matplotlib are slow to import, so each is imported only by a format that needs it.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ece_bench.errors import InputError, unknown_name
from ece_bench.report.browser import browser_data
from ece_bench.report.build import Chapter
from ece_bench.report.render.latex import to_latex
from ece_bench.report.render.text import escape_markdown, to_markdown
from ece_bench.report.tables.table import Table

_SUFFIXES = {"markdown": "md", "latex": "tex", "csv": "csv", "html": "html"}
_FIGURE_FORMATS = {"markdown": "svg", "latex": "pdf"}


def render_report(
    chapters: Sequence[Chapter], format: str = "markdown", texts: str | Path | None = None
) -> str:
    """Return the report as one document.

    `texts` names a dataset whose test texts the HTML page should show.
    """
    _check_formats([format], texts)
    if format == "html":
        from ece_bench.report.figures import plots
        from ece_bench.report.render.html import to_html

        browser = None if texts is None else browser_data(chapters, texts)
        images = [{p.title: p.render("svg") for p in plots(c.analysis)} for c in chapters]
        return to_html(chapters, images, browser)
    if format == "markdown":
        return "\n".join(
            f"## {escape_markdown(chapter.title)}\n\n{_render_tables(chapter.tables, format)}"
            for chapter in chapters
        )
    return _render_tables([table for chapter in chapters for table in chapter.tables], format)


def write_report(
    chapters: Sequence[Chapter],
    out: str | Path,
    formats: Sequence[str] = ("markdown",),
    texts: str | Path | None = None,
    figures: bool = True,
) -> list[Path]:
    """Write a file for each table and figure, or one HTML page, and return the paths.

    Other files in `out` are left alone.
    """
    _check_formats(formats, texts)
    files: dict[str, bytes] = {}
    for format in formats:
        if format == "html":
            files["report.html"] = render_report(chapters, format, texts).encode()
            continue
        for chapter in chapters:
            files.update(_chapter_files(chapter, format, figures))
    folder = Path(out)
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return [folder / name for name in files]


def _check_formats(formats: Sequence[str], texts: str | Path | None) -> None:
    for name in formats:
        if name not in _SUFFIXES:
            raise unknown_name("format", name, _SUFFIXES)
    if texts is not None and "html" not in formats:
        raise InputError("Texts are shown only on the HTML page: add --format html.")


def _render_tables(tables: Sequence[Table], format: str) -> str:
    if format == "csv":
        from ece_bench.report.render.csv import to_csv

        return to_csv(tables)
    return "\n".join(map(to_latex if format == "latex" else to_markdown, tables))


def _chapter_files(chapter: Chapter, format: str, figures: bool) -> Iterator[tuple[str, bytes]]:
    for table in chapter.tables:
        text = _render_tables([table], format)
        # Excel misreads non-ASCII text in a file without a byte-order mark.
        encoding = "utf-8-sig" if format == "csv" and not text.isascii() else "utf-8"
        yield f"{table.name}.{_SUFFIXES[format]}", text.encode(encoding)
    if figures and (suffix := _FIGURE_FORMATS.get(format)):
        from ece_bench.report.figures import plots

        for plot in plots(chapter.analysis):
            yield f"{plot.name}.{suffix}", plot.render(suffix)
