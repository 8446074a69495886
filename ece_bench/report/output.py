"""A report in each format: as one document, or as a folder of files."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ece_bench.errors import InputError, unknown_name
from ece_bench.report.build import Chapter
from ece_bench.report.latex import to_latex
from ece_bench.report.text import escape_markdown, to_markdown

SUFFIXES = {"markdown": "md", "latex": "tex", "csv": "csv", "html": "html"}
FIGURE_FORMATS = {"markdown": "svg", "latex": "pdf"}


def check_formats(formats: Sequence[str], texts: object) -> None:
    for name in formats:
        if name not in SUFFIXES:
            raise unknown_name("format", name, SUFFIXES)
    if texts is not None and "html" not in formats:
        raise InputError("Texts are shown only on the HTML page: add --format html.")


def render_report(
    chapters: Sequence[Chapter], format: str = "markdown", texts: str | Path | None = None
) -> str:
    """One document. `texts` names a dataset whose test texts the HTML page is to show."""
    check_formats([format], texts)
    # pandas, Jinja and matplotlib are slow to import, so each loads only for its format.
    if format == "html":
        from ece_bench.report.page import to_html

        return to_html(chapters, texts)
    tables = [table for chapter in chapters for table in chapter.tables]
    if format == "csv":
        from ece_bench.report.spreadsheet import to_csv

        return to_csv(tables)
    if format == "latex":
        return "\n".join(map(to_latex, tables))
    blocks = []
    for chapter in chapters:
        blocks += [f"## {escape_markdown(chapter.title)}\n"] if chapter.title else []
        blocks += map(to_markdown, chapter.tables)
    return "\n".join(blocks)


def write_report(
    chapters: Sequence[Chapter],
    out: str | Path,
    formats: Sequence[str] = ("markdown",),
    texts: str | Path | None = None,
    figures: bool = True,
) -> list[Path]:
    """Writes a file for each table and figure, or one HTML page. Other files are left alone."""
    check_formats(formats, texts)
    files = {}
    for name in formats:
        for file, text in _documents(chapters, name, texts):
            # Without a byte-order mark, Excel would misread what is not ASCII.
            marked = name == "csv" and not text.isascii()
            files[file] = text.encode("utf-8-sig" if marked else "utf-8")
        if figures and name in FIGURE_FORMATS:
            files.update(_figures(chapters, FIGURE_FORMATS[name]))
    folder = Path(out)
    folder.mkdir(parents=True, exist_ok=True)
    for file, content in files.items():
        (folder / file).write_bytes(content)
    return [folder / file for file in files]


def _documents(
    chapters: Sequence[Chapter], format: str, texts: str | Path | None
) -> Iterator[tuple[str, str]]:
    if format == "html":
        yield "report.html", render_report(chapters, format, texts)
        return
    for table in (table for chapter in chapters for table in chapter.tables):
        yield f"{table.name}.{SUFFIXES[format]}", render_report([Chapter("", [table])], format)


def _figures(chapters: Sequence[Chapter], file_format: str) -> Iterator[tuple[str, bytes]]:
    from ece_bench.report.figures import plots

    for plot in (plot for chapter in chapters for plot in plots(chapter.analysis)):
        yield f"{plot.name}.{file_format}", plot.render(file_format)
