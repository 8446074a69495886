"""The report as one self-contained HTML page."""

from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from ece_bench.helpers.escaping import one_line
from ece_bench.report.browser import browser_data
from ece_bench.report.build import Chapter
from ece_bench.report.figures import plots


def to_html(chapters: Sequence[Chapter], texts: str | Path | None = None) -> str:
    browser = None if texts is None else browser_data(chapters, texts)
    environment = Environment(
        loader=PackageLoader("ece_bench.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["line"] = one_line
    images = [
        {plot.title: b64encode(plot.render("svg")).decode() for plot in plots(chapter.analysis)}
        for chapter in chapters
    ]
    template = environment.get_template("page.html")
    return template.render(chapters=chapters, images=images, browser=browser)
