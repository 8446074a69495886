"""The report's figures. For one matplotlib version, the same results give the same bytes."""

import io
import textwrap
import warnings
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean

import matplotlib.style
import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ece_bench import stats
from ece_bench.helpers.escaping import one_line
from ece_bench.report import paper
from ece_bench.report.analysis import Analysis
from ece_bench.report.model_row import ECE, F1, ModelRow
from ece_bench.report.render.latex import code_point
from ece_bench.report.tables.layout import NOT_IN_PAPER_SECTION, PAPER_SECTION
from ece_bench.report.tables.table import format_metadata

# Applied over matplotlib's defaults, so that a user's matplotlibrc has no effect. Math parsing is
# off, so that a $ in a model's name is shown as it is.
_STYLE = {
    "svg.hashsalt": "ece-bench",
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "0.9",
    "legend.frameon": False,
}
_NO_TIMESTAMP = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}}
_BLUE, _ORANGE, _GREY = "#0072b2", "#d55e00", "#999999"
_MARKERS = "osD^v<>"
_LONGEST_LABEL = 60

# Returns the name to draw for a row.
Labeller = Callable[[ModelRow], str]


@dataclass(frozen=True)
class Plot:
    """A figure that is drawn when it is rendered."""

    name: str
    title: str
    analysis: Analysis
    draw: Callable[[Axes, Analysis, Labeller], None]

    def render(self, file_format: str) -> bytes:
        """Draw the figure as "svg" or "pdf". An SVG leaves the choice of fonts to the viewer."""
        with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing from")
            font = font_manager.get_font(font_manager.findfont("DejaVu Sans"))

            def replace_missing_glyphs(text: str) -> str:
                if file_format == "svg":
                    return text
                return "".join(c if font.get_char_index(ord(c)) else code_point(c) for c in text)

            def label(row: ModelRow) -> str:
                name = replace_missing_glyphs(one_line(row.name))
                name = name if len(name) <= _LONGEST_LABEL else f"{name[:_LONGEST_LABEL]}…"
                return name + row.label.removeprefix(row.name)

            group = self.analysis.group
            height = max(3.2, 1.4 + 0.36 * len(group.finished_rows))
            figure = Figure(figsize=(8, height), layout="constrained")
            self.draw(figure.subplots(), self.analysis, label)
            metadata = group.metadata(self.analysis.scorer)
            if self.draw is _learning_curves:
                metadata |= {"split": "dev", "scorer": "strict"}
            figure.suptitle(self.title, fontweight="bold")
            footer = textwrap.fill(replace_missing_glyphs(one_line(format_metadata(metadata))), 130)
            figure.supxlabel(footer, fontsize=7.5, color="0.3")
            output = io.BytesIO()
            figure.savefig(output, format=file_format, metadata=_NO_TIMESTAMP[file_format])
        return output.getvalue()


def plots(analysis: Analysis | None) -> list[Plot]:
    """Return the figures of a chapter's analysis, or none if it has no analysis."""
    if analysis is None:
        return []
    group = analysis.group
    subsets = "ECE F1 on Single and Multi texts"
    if paper.is_main(group.experiment, group.split):
        subsets = f"{paper.SUBSET_FIGURE}: {subsets}"
    kinds = [
        ("intervals", "ECE F1 with 95% bootstrap intervals", _intervals),
        ("subsets", subsets, _subsets),
        ("cost", "Accuracy against cost", _cost),
    ]
    if any(row.records[0].training.curve for row in group.finished_rows):
        kinds.append(("curves", "Learning curves", _learning_curves))
    return [
        Plot(f"{group.name}-figure-{kind}", title, analysis, draw) for kind, title, draw in kinds
    ]


def _intervals(axes: Axes, analysis: Analysis, label: Labeller) -> None:
    legend = {}
    positions = _label_y_axis(axes, analysis, label)
    for y, row in zip(positions, analysis.group.finished_rows, strict=True):
        bootstrap = analysis.bootstrap[row.name]
        colour = _BLUE if row.in_paper else _ORANGE
        low, high = stats.interval(bootstrap.resampled)[:, ECE]
        one_seed = len(row.cells) == 1
        (bar,) = axes.plot([low, high], [y] * 2, ":" if one_seed else "-", color=colour)
        (dot,) = axes.plot(bootstrap.mean[ECE], y, "o", color=colour)
        legend[PAPER_SECTION if row.in_paper else NOT_IN_PAPER_SECTION] = dot
        if one_seed:
            legend["One seed: texts alone resampled"] = bar
        value = f"{bootstrap.mean[ECE]:.1f}"
        axes.annotate(value, (high, y), (5, 0), textcoords="offset points", va="center")
    axes.margins(x=0.1)
    axes.set_xlabel("ECE F1 (%), mean over seeds")
    axes.legend(legend.values(), legend, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)


def _subsets(axes: Axes, analysis: Analysis, label: Labeller) -> None:
    positions = _label_y_axis(axes, analysis, label)
    rows = analysis.group.finished_rows
    styles = zip(analysis.pair_subsets.items(), (-1, 0, 1), (_GREY, _BLUE, _ORANGE), strict=True)
    for (name, mask), shift, colour in styles:
        if mask.any():
            means = [analysis.scores(row, mask)[:, ECE, F1].mean() for row in rows]
            legend = f"{name} ({mask.sum()} texts)"
            bars = axes.barh(positions + 0.28 * shift, means, 0.28, color=colour, label=legend)
            axes.bar_label(bars, fmt="%.1f", padding=2, fontsize=6)
    axes.set_xlim(left=0)
    axes.set_xlabel("ECE F1 (%), mean over seeds")
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)


def _cost(axes: Axes, analysis: Analysis, label: Labeller) -> None:
    points = {
        row.name: ([row.training_minutes], [analysis.scores(row)[:, ECE, F1].mean()])
        for row in analysis.group.finished_rows
    }
    _plot_series(axes, analysis, label, points, linestyle="", markersize=7, clip_on=False)
    axes.set(xlabel="Training, core-minutes per seed", ylabel="ECE F1 (%)", xlim=(0, None))


def _learning_curves(axes: Axes, analysis: Analysis, label: Labeller) -> None:
    curves = {}
    for row in analysis.group.finished_rows:
        by_epoch = defaultdict(list)
        for point in (point for record in row.records for point in record.training.curve):
            by_epoch[point.epoch].append(point.dev_f1)
        if epochs := sorted(by_epoch):
            curves[row.name] = ([float(e) for e in epochs], [fmean(by_epoch[e]) for e in epochs])
    _plot_series(axes, analysis, label, curves, linewidth=1.2, markersize=3)
    axes.locator_params(axis="x", integer=True)
    axes.set(xlabel="Epoch", ylabel="Dev ECE F1 (%), mean over seeds")


def _label_y_axis(axes: Axes, analysis: Analysis, label: Labeller) -> np.ndarray:
    """Label the y axis with the models, leaving a gap after the paper's. Return the positions."""
    rows = analysis.group.finished_rows
    positions = np.array([index + (0 if row.in_paper else 0.5) for index, row in enumerate(rows)])
    axes.set_yticks(positions, [label(row) for row in rows])
    axes.set_ylim(positions[-1] + 0.7, positions[0] - 0.7)
    axes.grid(axis="x")
    return positions


def _plot_series(
    axes: Axes,
    analysis: Analysis,
    label: Labeller,
    points: dict[str, tuple[list[float], list[float]]],
    **style: object,
) -> None:
    """Plot each row's (x, y) points in its own colour and marker, hollow if not in the paper."""
    lines, labels = [], []
    for index, row in enumerate(analysis.group.finished_rows):
        if row.name in points:
            (line,) = axes.plot(*points[row.name], f"C{index % 10}{_MARKERS[index % 7]}-")
            line.set(fillstyle="full" if row.in_paper else "none", **style)
            lines.append(line)
            labels.append(label(row))
    axes.grid()
    axes.legend(lines, labels, loc="upper left", bbox_to_anchor=(1, 1))
