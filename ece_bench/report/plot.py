"""What every figure shares: its size and style, and each model's label, colour and marker.

For one matplotlib version, the same results give the same bytes.
"""

import colorsys
import io
import textwrap
import warnings
import zlib
from collections.abc import Callable
from dataclasses import dataclass

import matplotlib.style
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from ece_bench.helpers.escaping import one_line
from ece_bench.report.model_row import ModelRow
from ece_bench.report.names import code_point

# One column of a two-column paper, in inches.
WIDTH = 3.0
# Applied over matplotlib's defaults, so that a user's matplotlibrc has no effect. Math parsing is
# off, so that a $ in a model's name is shown as it is.
_STYLE = {
    "svg.hashsalt": "ece-bench",
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "text.parse_math": False,
    "font.size": 7.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "0.9",
    "lines.linewidth": 1.2,
    "lines.markersize": 4.5,
    "legend.frameon": False,
    "legend.fontsize": 7,
    "legend.columnspacing": 1,
    "legend.handlelength": 1.4,
    "legend.handletextpad": 0.4,
    "legend.labelspacing": 0.3,
}
_NO_TIMESTAMP = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}}
_MARKERS = "osD^v<>PXp"
# In characters and lines. A longer label loses its middle, since a grid's rows differ at the end.
_LABEL_WIDTH, _LABEL_LINES = 26, 4

# Returns the name to draw for a row.
Labeller = Callable[[ModelRow], str]


@dataclass(frozen=True)
class Plot:
    """A figure, one column wide, that is drawn when it is rendered."""

    name: str
    # For a caption. It is not drawn.
    title: str
    draw: Callable[[Axes, Labeller], None]
    # In inches, without the legend, for which the figure grows.
    height: float = 2.0
    # The name of the table that it stands beside on the HTML page, if any.
    table: str = ""

    def render(self, file_format: str) -> bytes:
        """Draw the figure as "svg" or "pdf". An SVG leaves the choice of fonts to the viewer."""
        with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing from")
            font = font_manager.get_font(font_manager.findfont("DejaVu Sans"))

            def label(row: ModelRow) -> str:
                text = one_line(row.label)
                if file_format != "svg":
                    text = "".join(
                        c if font.get_char_index(ord(c)) else code_point(c) for c in text
                    )
                return "\n".join(label_lines(text))

            figure = Figure(figsize=(WIDTH, self.height), layout="constrained")
            self.draw(figure.subplots(), label)
            legends = sum(legend.get_window_extent().height for legend in figure.legends)
            figure.set_figheight(self.height + legends / figure.dpi)
            output = io.BytesIO()
            figure.savefig(output, format=file_format, metadata=_NO_TIMESTAMP[file_format])
        return output.getvalue()


def label_lines(label: str) -> list[str]:
    """Wrap a row's label for a figure."""
    lines = textwrap.wrap(one_line(label), _LABEL_WIDTH, break_on_hyphens=False)
    return lines if len(lines) <= _LABEL_LINES else [f"{lines[0]}…", *lines[1 - _LABEL_LINES :]]


def colour(row: ModelRow) -> str:
    """Return a model's colour, which depends on its name alone and so is the same everywhere."""
    hue = _name_hash(row) % 360 / 360
    return row.proper_name.colour or to_hex(colorsys.hls_to_rgb(hue, 0.4, 0.9))


def marker(row: ModelRow) -> str:
    """Return a model's marker, which tells it apart in print without colour."""
    return row.proper_name.marker or _MARKERS[_name_hash(row) % len(_MARKERS)]


def add_legend(axes: Axes, handles: list, labels: list[str]) -> None:
    """Put a legend below the figure, in as many columns as fit."""
    longest = max(len(line) for label in labels for line in label.split("\n"))
    columns = max(1, min(3, 54 // (longest + 5)))
    axes.figure.legend(handles, labels, loc="outside lower center", ncols=columns)


def _name_hash(row: ModelRow) -> int:
    return zlib.crc32(row.model.encode())
