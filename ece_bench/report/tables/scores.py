"""Tables of scores: overall, on subsets of the texts, and under both scorers."""

from collections.abc import Mapping, Sequence

import numpy as np

from ece_bench.metrics import METRIC_LABELS, PAPER_METRICS
from ece_bench.metrics.counts import SCORER_METRICS
from ece_bench.report import paper
from ece_bench.report.analysis import Analysis
from ece_bench.report.groups import Group
from ece_bench.report.model_row import F1, ModelRow
from ece_bench.report.tables.layout import MEAN_NOTE, mean_and_deviation, model_table
from ece_bench.report.tables.score_columns import (
    MEASURES,
    Score,
    marked_scores,
    metrics_of,
    parse_metrics,
    score_columns,
    score_entries,
)
from ece_bench.report.tables.table import NO_VALUE, Entry, Table, column_groups, number

_PAIR_NOTE = (
    "Pair counts a predicted pair that equals a gold pair in both types and all arguments; Partial "
    "also one whose arguments overlap the gold pair's by half on each side."
)


def main_table(analysis: Analysis) -> Table:
    """Tabulate each metric's scores, marking significant differences."""
    group = analysis.group
    metrics = PAPER_METRICS if group.is_paper_corpus else group.metrics
    title = (paper.score_table(group.experiment, group.split) or paper.MAIN).title
    return _marked_table(analysis, "main", title, _overview(metrics))


def pair_table(analysis: Analysis) -> Table:
    """Tabulate `pair` and `partial`, which the main table of ECE-CCKS leaves out."""
    scores = parse_metrics(["pair.all", "partial.all"])
    return _marked_table(analysis, "pairs", "Results on whole pairs", scores, [_PAIR_NOTE])


def brief_table(group: Group, scorer: str) -> Table:
    """Tabulate one scorer's scores alone, without significance tests or bold."""
    metrics = [metric for metric in group.metrics if metric in SCORER_METRICS[scorer]]
    scores = _overview(metrics)

    def entries(row: ModelRow) -> list[Entry]:
        values = row.scores(group.split, scorer, metrics)
        return score_entries(row.name, values, metrics, scores, {})

    columns = score_columns(scores)
    return model_table(group, "summary", "Scores in percent", scorer, columns, entries)


def subset_table(analysis: Analysis) -> Table:
    """Tabulate the main metric on all texts, on those with one gold pair, and with several."""
    subsets, main = analysis.pair_subsets, analysis.main_metric
    lines = marked_scores(analysis, parse_metrics([f"{main}.all"]), list(subsets.values()))
    notes = [MEAN_NOTE, *analysis.mark_notes(), *analysis.metric_notes([main])]
    return model_table(
        analysis.group,
        "subsets",
        f"{METRIC_LABELS[main]} on Single and Multi texts",
        analysis.scorer,
        column_groups(list(subsets), MEASURES),
        lambda row: lines[row.name],
        [*notes, subset_note(subsets)],
        bold=True,
    )


def subset_note(subsets: Mapping[str, np.ndarray]) -> str:
    """Return the note that defines the Single and Multi subsets, and gives their sizes."""
    single, multi = subsets["Single"].sum(), subsets["Multi"].sum()
    return f"Single: the {single} texts with one gold pair. Multi: the {multi} with more."


def overlap_table(analysis: Analysis) -> Table:
    """Tabulate F1 on the texts that do and do not share a segment with a training text."""
    subsets, group = analysis.overlap_subsets, analysis.group
    metrics = PAPER_METRICS if group.is_paper_corpus else group.metrics[:3]

    def entries(row: ModelRow) -> list[Entry]:
        return [
            mean_and_deviation(analysis.f1(row, metric, mask)) if mask.any() else NO_VALUE
            for mask in subsets.values()
            for metric in metrics
        ]

    title = "F1 on texts that do and do not share a segment with train"
    notes = [MEAN_NOTE, *analysis.metric_notes(metrics), _size_note(subsets)]
    columns = column_groups(list(subsets), [METRIC_LABELS[metric] for metric in metrics])
    return model_table(group, "overlap", title, analysis.scorer, columns, entries, notes)


def scorer_table(group: Group) -> Table:
    """Tabulate F1 under the `strict` and `released` scorers, and the difference."""

    def entries(row: ModelRow) -> list[Entry]:
        strict = row.scores(group.split, "strict")[..., F1].mean(axis=0)
        released = row.scores(group.split, "released")[..., F1].mean(axis=0)
        return [
            entry
            for before, after in zip(strict, released, strict=True)
            for entry in (number(before), number(after), number(after - before, "+z.2f"))
        ]

    note = (
        "Mean F1 of the same predictions. The released scorer counts some missed EAE arguments "
        "more than once, so even perfect predictions score under 100 on EAE. It also matches pairs "
        "and events one to one, in order, which can move ECE."
    )
    labels = [METRIC_LABELS[metric] for metric in PAPER_METRICS]
    columns = column_groups(labels, ("strict", "released", "change"))
    title = "F1 under the two scorers"
    return model_table(group, "scorers", title, "strict and released", columns, entries, [note])


def _overview(metrics: Sequence[str]) -> list[Score]:
    """Give P, R and F1 of the leading kind of metric (the paper's, or on whole pairs), else F1."""
    paper_leads = metrics[0] in PAPER_METRICS
    return parse_metrics(
        [f"{m}.all" if (m in PAPER_METRICS) == paper_leads else m for m in metrics]
    )


def _marked_table(
    analysis: Analysis, kind: str, title: str, scores: Sequence[Score], notes: Sequence[str] = ()
) -> Table:
    lines = marked_scores(analysis, scores)
    return model_table(
        analysis.group,
        kind,
        title,
        analysis.scorer,
        score_columns(scores),
        lambda row: lines[row.name],
        [MEAN_NOTE, *analysis.mark_notes(), *analysis.metric_notes(metrics_of(scores)), *notes],
        bold=True,
    )


def _size_note(subsets: Mapping[str, np.ndarray]) -> str:
    return f"Texts: {', '.join(f'{name} {mask.sum()}' for name, mask in subsets.items())}."
