"""Columns of scores, and the entries that every table of scores puts in them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ece_bench.errors import unknown_name
from ece_bench.metrics import METRIC_LABELS, METRICS
from ece_bench.report.analysis import Analysis
from ece_bench.report.marks import Mark
from ece_bench.report.model_row import F1
from ece_bench.report.tables.layout import mean_and_deviation
from ece_bench.report.tables.table import NO_VALUE, Column, Entry, number

MEASURES = ("P", "R", "F1")


@dataclass(frozen=True)
class Score:
    """The precision, recall or F1 of one metric."""

    metric: str
    # An index into MEASURES.
    measure: int = F1

    @property
    def label(self) -> str:
        """The score's name, such as "ECE F1"."""
        return f"{METRIC_LABELS[self.metric]} {MEASURES[self.measure]}"


def parse_metrics(names: Sequence[str]) -> list[Score]:
    """Return the scores that names such as `ece`, `ece.p` and `ece.all` stand for."""
    known: dict[str, list[Score]] = {}
    for metric in METRICS:
        scores = {f"{metric}.{m.lower()}": [Score(metric, i)] for i, m in enumerate(MEASURES)}
        every = [score for (score,) in scores.values()]
        known |= {metric: [Score(metric)], f"{metric}.all": every, **scores}
    for name in names:
        if name.lower() not in known:
            raise unknown_name("metric", name, known)
    return list(dict.fromkeys(score for name in names for score in known[name.lower()]))


def metrics_of(scores: Iterable[Score]) -> tuple[str, ...]:
    """Return the metrics of `scores`, each once."""
    return tuple(dict.fromkeys(score.metric for score in scores))


def score_columns(scores: Sequence[Score], subsets: Sequence[str] = ()) -> list[Column]:
    """Group the columns by subset, or else by metric if some metric has several."""
    if subsets or len(metrics_of(scores)) == len(scores):
        return [Column(score.label, subset) for subset in subsets or [""] for score in scores]
    return [Column(MEASURES[score.measure], METRIC_LABELS[score.metric]) for score in scores]


def score_entries(
    name: str,
    values: np.ndarray,
    metrics: Sequence[str],
    scores: Sequence[Score],
    marks: Mapping[tuple[str, str], Mark],
) -> list[Entry]:
    """Average the row's `values`, [seeds, metrics, measures]. An F1 gets its deviation and mark."""
    entries = []
    for score in scores:
        by_seed = values[:, metrics.index(score.metric), score.measure]
        f1 = replace(mean_and_deviation(by_seed), mark=marks.get((name, score.metric)))
        entries.append(f1 if score.measure == F1 else number(by_seed.mean()))
    return entries


def marked_scores(
    analysis: Analysis, scores: Sequence[Score], masks: Sequence[np.ndarray | None] = (None,)
) -> dict[str, list[Entry]]:
    """Return each row's entries by name: `scores` on each subset of the texts in turn."""
    rows = analysis.group.finished_rows
    lines: dict[str, list[Entry]] = {row.name: [] for row in rows}
    for mask in masks:
        is_empty = mask is not None and not mask.any()
        marks = {} if is_empty else analysis.marks(mask)
        for row in rows:
            values = analysis.scores(row, mask)
            entries = score_entries(row.name, values, analysis.metrics, scores, marks)
            lines[row.name] += [NO_VALUE] * len(scores) if is_empty else entries
    return lines
