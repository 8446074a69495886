"""Tables of scores: overall, on subsets of the texts, and under both scorers."""

from collections.abc import Mapping

import numpy as np

from ece_bench.metrics import PAPER_METRICS
from ece_bench.report import paper
from ece_bench.report.analysis import Analysis
from ece_bench.report.groups import Group
from ece_bench.report.model_row import F1, ModelRow
from ece_bench.report.tables.layout import MEAN_NOTE, METRIC_LABELS, mean_and_deviation, model_table
from ece_bench.report.tables.score_columns import (
    MEASURES,
    marked_scores,
    parse_metrics,
    score_entries,
)
from ece_bench.report.tables.table import NO_VALUE, Entry, Table, column_groups, number

_SCORES = parse_metrics([f"{metric}.all" for metric in PAPER_METRICS])
_SCORE_COLUMNS = column_groups(METRIC_LABELS, MEASURES)


def main_table(analysis: Analysis) -> Table:
    """Tabulate precision, recall and F1 of each metric, marking significant differences."""
    group = analysis.group
    lines = marked_scores(analysis, _SCORES)
    in_paper = paper.score_table(group.experiment, group.split)
    return model_table(
        group,
        "main",
        (in_paper or paper.MAIN).title,
        analysis.scorer,
        _SCORE_COLUMNS,
        lambda row: lines[row.name],
        [MEAN_NOTE, *analysis.mark_notes()],
        bold=True,
    )


def brief_table(group: Group, scorer: str) -> Table:
    """Tabulate the main table's scores alone, without significance tests or bold."""

    def entries(row: ModelRow) -> list[Entry]:
        return score_entries(row.name, row.scores(group.split, scorer), _SCORES, {})

    return model_table(group, "summary", "Scores in percent", scorer, _SCORE_COLUMNS, entries)


def subset_table(analysis: Analysis) -> Table:
    """Tabulate ECE on all texts, on those with one gold pair, and on those with several."""
    subsets = analysis.pair_subsets
    lines = marked_scores(analysis, parse_metrics(["ece.all"]), list(subsets.values()))
    return model_table(
        analysis.group,
        "subsets",
        paper.SUBSETS.title,
        analysis.scorer,
        column_groups(list(subsets), MEASURES),
        lambda row: lines[row.name],
        [MEAN_NOTE, *analysis.mark_notes(), subset_note(subsets)],
        bold=True,
    )


def subset_note(subsets: Mapping[str, np.ndarray]) -> str:
    """Return the note that defines the Single and Multi subsets, and gives their sizes."""
    single, multi = subsets["Single"].sum(), subsets["Multi"].sum()
    return f"Single: the {single} texts with one gold pair. Multi: the {multi} with more."


def overlap_table(analysis: Analysis) -> Table:
    """Tabulate F1 on the texts that do and do not share a segment with a training text."""
    subsets = analysis.overlap_subsets

    def entries(row: ModelRow) -> list[Entry]:
        return [
            mean_and_deviation(by_seed) if mask.any() else NO_VALUE
            for mask in subsets.values()
            for by_seed in analysis.scores(row, mask)[..., F1].T
        ]

    title = "F1 on texts that do and do not share a segment with train"
    notes = [MEAN_NOTE, _size_note(subsets)]
    columns = column_groups(list(subsets), METRIC_LABELS)
    return model_table(analysis.group, "overlap", title, analysis.scorer, columns, entries, notes)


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
    columns = column_groups(METRIC_LABELS, ("strict", "released", "change"))
    title = "F1 under the two scorers"
    return model_table(group, "scorers", title, "strict and released", columns, entries, [note])


def _size_note(subsets: Mapping[str, np.ndarray]) -> str:
    return f"Texts: {', '.join(f'{name} {mask.sum()}' for name, mask in subsets.items())}."
