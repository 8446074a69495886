"""The figures of an experiment or a study."""

from collections import defaultdict
from functools import partial
from statistics import fmean

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ece_bench.metrics import METRIC_LABELS
from ece_bench.report.analysis import Analysis
from ece_bench.report.build import Chapter
from ece_bench.report.groups import Group
from ece_bench.report.plot import Labeller, Plot, add_legend, colour, label_lines, marker
from ece_bench.report.studies import Study

_SUBSET_STYLES: dict[str, dict] = {
    "Overall": {"marker": "|", "markersize": 8},
    "Single": {"marker": "o"},
    "Multi": {"marker": "s", "markerfacecolor": "white"},
}


def plots(chapter: Chapter) -> list[Plot]:
    """Return the figures of a chapter."""
    if study := chapter.study:
        name, title = f"{study.whole.name}-figure-{study.kind}", chapter.tables[0].title
        return [Plot(name, title, partial(_study, study), table=chapter.tables[0].name)]
    if (analysis := chapter.analysis) is None:
        return []
    rows = analysis.group.finished_rows
    line_height = 0.07 + 0.12 * max(len(label_lines(row.label)) for row in rows)
    by_model = 0.55 + line_height * len(rows)
    score, name = f"{METRIC_LABELS[analysis.main_metric]} F1", analysis.group.name
    kinds = [
        ("intervals", f"{score} with 95% bootstrap intervals", _intervals, by_model),
        ("subsets", f"{score} on texts with one gold pair and with several", _subsets, by_model),
    ]
    if any(row.timings for row in rows):
        kinds.append(("cost", f"{score} against training time", _cost, 2.0))
    if any(row.records[0].training.curve for row in rows):
        kinds.append(("curves", "Learning curves, under the strict scorer", _learning_curves, 2.0))
    beside = {"intervals": f"{name}-main", "subsets": f"{name}-subsets", "cost": f"{name}-cost"}
    return [
        Plot(f"{name}-figure-{kind}", title, partial(draw, analysis), height, beside.get(kind, ""))
        for kind, title, draw, height in kinds
    ]


def _intervals(analysis: Analysis, axes: Axes, label: Labeller) -> None:
    rows, metric = analysis.group.finished_rows, analysis.main_metric
    for y, row in enumerate(rows):
        mean, (low, high) = analysis.f1(row, metric).mean(), analysis.interval(row, metric)
        axes.plot([low, high], [y] * 2, ":" if len(row.cells) == 1 else "-", color=colour(row))
        axes.plot(mean, y, marker(row), color=colour(row))
        axes.annotate(f"{mean:.1f}", (high, y), (4, 0), textcoords="offset points", va="center")
    _label_axes(axes, analysis, label)
    if any(len(row.cells) == 1 for row in rows):
        add_legend(axes, [Line2D([], [], ls=":", color="0.3")], ["One seed: texts alone resampled"])


def _subsets(analysis: Analysis, axes: Axes, label: Labeller) -> None:
    subsets = {name: mask for name, mask in analysis.pair_subsets.items() if mask.any()}
    for y, row in enumerate(analysis.group.finished_rows):
        means = {
            name: analysis.f1(row, analysis.main_metric, m).mean() for name, m in subsets.items()
        }
        axes.plot(sorted(means.values()), [y] * len(means), color=colour(row), linewidth=0.6)
        for name, mean in means.items():
            axes.plot(mean, y, color=colour(row), **_SUBSET_STYLES[name])
    _label_axes(axes, analysis, label)
    handles = [Line2D([], [], ls="", color="0.3", **_SUBSET_STYLES[name]) for name in subsets]
    add_legend(axes, handles, [f"{name} ({mask.sum()})" for name, mask in subsets.items()])


def _cost(analysis: Analysis, axes: Axes, label: Labeller) -> None:
    points = {
        row.name: ([row.training_minutes], [analysis.f1(row, analysis.main_metric).mean()])
        for row in analysis.group.finished_rows
        if row.training_minutes is not None
    }
    _plot_series(axes, analysis.group, label, points, linestyle="", markersize=5.5, clip_on=False)
    axes.set(
        xlabel="Training, core-minutes per seed", ylabel=_f1_label(analysis.group), xlim=(0, None)
    )


def _learning_curves(analysis: Analysis, axes: Axes, label: Labeller) -> None:
    curves = {}
    for row in analysis.group.finished_rows:
        by_epoch = defaultdict(list)
        for point in (point for record in row.records for point in record.training.curve):
            by_epoch[point.epoch].append(point.dev_f1)
        if epochs := sorted(by_epoch):
            curves[row.name] = ([float(e) for e in epochs], [fmean(by_epoch[e]) for e in epochs])
    _plot_series(axes, analysis.group, label, curves, linewidth=0.9, markersize=2.5)
    axes.locator_params(axis="x", integer=True)
    axes.set(xlabel="Epoch", ylabel=_f1_label(analysis.group, "dev"))


def _study(study: Study, axes: Axes, label: Labeller) -> None:
    """Shares are joined by lines on a log scale. Splits have no order, so they stand apart.

    A vertical line spans the scores of a point's seeds.
    """
    is_shares = study.key == "train_fraction"
    places = {value: 100 * value if is_shares else n for n, value in enumerate(study.groups)}
    points = {}
    for row in study.whole.rows:
        f1 = study.f1(row.name)
        points[row.name] = [places[value] for value in f1], [s.mean() for s in f1.values()]
        for x, by_seed in zip(points[row.name][0], f1.values(), strict=True):
            axes.plot([x, x], [by_seed.min(), by_seed.max()], color=colour(row), linewidth=0.6)
    _plot_series(axes, study.whole, label, points, linestyle="-" if is_shares else "")
    if is_shares:
        axes.set_xscale("log")
        axes.minorticks_off()
    else:
        axes.set_xlim(-0.5, len(places) - 0.5)
    axes.set_xticks(list(places.values()), study.value_labels)
    axes.set(xlabel=study.variable, ylabel=_f1_label(study.whole))


def _f1_label(group: Group, split: str | None = None) -> str:
    name = (split or group.split).capitalize()
    metric = METRIC_LABELS[group.data.main_metric]
    return f"{name} {metric} F1 ({'synthetic' if group.data.synthetic else '%'})"


def _label_axes(axes: Axes, analysis: Analysis, label: Labeller) -> None:
    """Put the models down the y axis, and F1 along the x axis."""
    rows = analysis.group.finished_rows
    axes.set_yticks(range(len(rows)), [label(row) for row in rows])
    axes.set(ylim=(len(rows) - 0.4, -0.6), xlabel=_f1_label(analysis.group))
    axes.grid(axis="x")


def _plot_series(
    axes: Axes,
    group: Group,
    label: Labeller,
    points: dict[str, tuple[list[float], list[float]]],
    **style: object,
) -> None:
    """Plot each row's (x, y) points in its own colour and marker."""
    rows = [row for row in group.finished_rows if row.name in points]
    lines = [axes.plot(*points[r.name], color=colour(r), marker=marker(r))[0] for r in rows]
    for line in lines:
        line.set(**style)
    axes.grid()
    add_legend(axes, lines, [label(row) for row in rows])
