"""The report as one self-contained HTML page."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ece_bench.helpers.escaping import one_line
from ece_bench.report.build import Chapter


def to_html(
    chapters: Sequence[Chapter],
    images: Sequence[Mapping[str, bytes]],
    browser: Mapping[str, Any] | None,
) -> str:
    """Render the page from the chapters, each one's SVGs by title, and the text browser's data."""
    environment = Environment(
        loader=PackageLoader("ece_bench.report.render"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["one_line"] = one_line
    environment.filters["base64"] = lambda content: b64encode(content).decode()
    template = environment.get_template("page.html")
    return template.render(chapters=chapters, images=images, browser=browser)
