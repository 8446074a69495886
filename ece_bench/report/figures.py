"""Figures. The same results give the same bytes, on one version of matplotlib."""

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
from ece_bench.report.cost_table import training_minutes
from ece_bench.report.latex import code_point
from ece_bench.report.layout import ECE, F1, OTHER_SECTION, PAPER_SECTION
from ece_bench.report.results import Row
from ece_bench.report.table import describe

# The user's own matplotlibrc must not change a figure, and a $ in a name is not mathematics.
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
_NO_DATE = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}}
_BLUE, _ORANGE, _GREY = "#0072b2", "#d55e00", "#999999"
_MARKERS = "osD^v<>"
_LONGEST_LABEL = 60

Labeller = Callable[[Row], str]


@dataclass(frozen=True)
class Plot:
    name: str
    title: str
    analysis: Analysis
    draw: Callable[[Axes, Analysis, Labeller], None]

    def render(self, file_format: str) -> bytes:
        """As "svg", whose text the viewer sets in its own fonts, or as "pdf"."""
        with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing from")
            font = font_manager.get_font(font_manager.findfont("DejaVu Sans"))

            def settable(text: str) -> str:
                if file_format == "svg":
                    return text
                return "".join(c if font.get_char_index(ord(c)) else code_point(c) for c in text)

            def label(row: Row) -> str:
                name = settable(one_line(row.name))
                name = name if len(name) <= _LONGEST_LABEL else f"{name[:_LONGEST_LABEL]}…"
                return name + row.label.removeprefix(row.name)

            group = self.analysis.group
            height = max(3.2, 1.4 + 0.36 * len(group.run))
            figure = Figure(figsize=(8, height), layout="constrained")
            self.draw(figure.subplots(), self.analysis, label)
            facts = group.facts(self.analysis.scorer)
            if self.draw is _learning_curves:
                facts |= {"split": "dev", "scorer": "strict"}
            figure.suptitle(self.title, fontweight="bold")
            source = textwrap.fill(settable(one_line(describe(facts))), 130)
            figure.supxlabel(source, fontsize=7.5, color="0.3")
            output = io.BytesIO()
            figure.savefig(output, format=file_format, metadata=_NO_DATE[file_format])
        return output.getvalue()


def plots(analysis: Analysis | None) -> list[Plot]:
    if analysis is None:
        return []
    group = analysis.group
    subsets = "ECE F1 on Single and Multi texts"
    if paper.is_main(group.experiment, group.split):
        subsets = f"Figure 4: {subsets}"
    kinds = [
        ("intervals", "ECE F1 with 95% bootstrap intervals", _intervals),
        ("subsets", subsets, _subsets),
        ("cost", "Accuracy against cost", _cost),
    ]
    if any(row.records[0].training.curve for row in group.run):
        kinds.append(("curves", "Learning curves", _learning_curves))
    return [
        Plot(f"{group.name}-figure-{kind}", title, analysis, draw) for kind, title, draw in kinds
    ]


def _intervals(axes: Axes, analysis: Analysis, label: Labeller) -> None:
    legend = {}
    for place, row in zip(_rows_down(axes, analysis, label), analysis.group.run, strict=True):
        sampled = analysis.sampled[row.name]
        colour = _BLUE if row.in_paper else _ORANGE
        low, high = stats.interval(sampled.resampled)[:, ECE]
        one_seed = len(row.cells) == 1
        (bar,) = axes.plot([low, high], [place] * 2, ":" if one_seed else "-", color=colour)
        (dot,) = axes.plot(sampled.mean[ECE], place, "o", color=colour)
        legend[PAPER_SECTION if row.in_paper else OTHER_SECTION] = dot
        if one_seed:
            legend["One seed: texts alone resampled"] = bar
        value = f"{sampled.mean[ECE]:.1f}"
        axes.annotate(value, (high, place), (5, 0), textcoords="offset points", va="center")
    axes.margins(x=0.1)
    axes.set_xlabel("ECE F1 (%), mean over seeds")
    axes.legend(legend.values(), legend, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)


def _subsets(axes: Axes, analysis: Analysis, label: Labeller) -> None:
    places = _rows_down(axes, analysis, label)
    counts = [analysis.counts[row.name] for row in analysis.group.run]
    styles = zip(analysis.pair_subsets.items(), (-1, 0, 1), (_GREY, _BLUE, _ORANGE), strict=True)
    for (name, texts), shift, colour in styles:
        if texts.any():
            means = [each.scores(texts)[:, ECE, F1].mean() for each in counts]
            legend = f"{name} ({texts.sum()} texts)"
            bars = axes.barh(places + 0.28 * shift, means, 0.28, color=colour, label=legend)
            axes.bar_label(bars, fmt="%.1f", padding=2, fontsize=6)
    axes.set_xlim(left=0)
    axes.set_xlabel("ECE F1 (%), mean over seeds")
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)


def _cost(axes: Axes, analysis: Analysis, label: Labeller) -> None:
    points = {
        row.name: ([training_minutes(row)], [analysis.scores(row)[:, ECE, F1].mean()])
        for row in analysis.group.run
    }
    _series(axes, analysis, label, points, linestyle="", markersize=7, clip_on=False)
    axes.set(xlabel="Training, core-minutes a seed", ylabel="ECE F1 (%)", xlim=(0, None))


def _learning_curves(axes: Axes, analysis: Analysis, label: Labeller) -> None:
    curves = {}
    for row in analysis.group.run:
        by_epoch = defaultdict(list)
        for point in (point for record in row.records for point in record.training.curve):
            by_epoch[point.epoch].append(point.dev_f1)
        if epochs := sorted(by_epoch):
            curves[row.name] = ([float(e) for e in epochs], [fmean(by_epoch[e]) for e in epochs])
    _series(axes, analysis, label, curves, linewidth=1.2, markersize=3)
    axes.locator_params(axis="x", integer=True)
    axes.set(xlabel="Epoch", ylabel="Dev ECE F1 (%), mean over seeds")


def _rows_down(axes: Axes, analysis: Analysis, label: Labeller) -> np.ndarray:
    """Names the rows down the side, with a gap after the paper's, and returns their places."""
    rows = analysis.group.run
    places = np.array([index + (0 if row.in_paper else 0.5) for index, row in enumerate(rows)])
    axes.set_yticks(places, [label(row) for row in rows])
    axes.set_ylim(places[-1] + 0.7, places[0] - 0.7)
    axes.grid(axis="x")
    return places


def _series(
    axes: Axes,
    analysis: Analysis,
    label: Labeller,
    points: dict[str, tuple[list[float], list[float]]],
    **style: object,
) -> None:
    """A row has one colour and marker in all figures; hollow if it is not in the paper."""
    lines, labels = [], []
    for index, row in enumerate(analysis.group.run):
        if row.name in points:
            (line,) = axes.plot(*points[row.name], f"C{index % 10}{_MARKERS[index % 7]}-")
            line.set(fillstyle="full" if row.in_paper else "none", **style)
            lines.append(line)
            labels.append(label(row))
    axes.grid()
    axes.legend(lines, labels, loc="upper left", bbox_to_anchor=(1, 1))
