"""Tables of scores: overall, on subsets of the texts, and under both scorers."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ece_bench import stats
from ece_bench.metrics import METRICS
from ece_bench.report import paper
from ece_bench.report.analysis import Analysis
from ece_bench.report.groups import Group
from ece_bench.report.model_row import ECE, F1, ModelRow
from ece_bench.report.tables.layout import MEAN_NOTE, METRIC_LABELS, mean_and_deviation, model_table
from ece_bench.report.tables.table import NO_VALUE, Entry, Table, column_groups, number

_PRF = ("P", "R", "F1")
_SCORE_COLUMNS = column_groups(METRIC_LABELS, _PRF)


def main_table(analysis: Analysis) -> Table:
    """Tabulate precision, recall and F1 of each metric, marking significant differences."""
    group = analysis.group

    def entries(row: ModelRow) -> list[Entry]:
        tests = analysis.differences.get(row.name, {})
        significant = {m for m, test in tests.items() if (test.wilcoxon_p or 1) < stats.ALPHA}
        scores = analysis.scores(row)
        return [
            entry
            for index, metric in enumerate(METRICS)
            for entry in _prf_entries(scores[:, index], metric in significant)
        ]

    in_paper = paper.score_table(group.experiment, group.split)
    title = in_paper.numbered_title if in_paper else "Overall results"
    notes = [MEAN_NOTE, *_significance_notes(analysis)]
    return model_table(
        group, "main", title, analysis.scorer, _SCORE_COLUMNS, entries, notes, bold=True
    )


def brief_table(group: Group, scorer: str) -> Table:
    """Tabulate the main table's scores alone, without significance tests or bold."""

    def entries(row: ModelRow) -> list[Entry]:
        by_metric = row.scores(group.split, scorer).swapaxes(0, 1)
        return [entry for scores in by_metric for entry in _prf_entries(scores)]

    return model_table(group, "summary", "Scores in percent", scorer, _SCORE_COLUMNS, entries)


def subset_table(analysis: Analysis) -> Table:
    """Tabulate ECE on all texts, on those with one gold pair, and on those with several."""
    group, subsets = analysis.group, analysis.pair_subsets

    def entries(row: ModelRow) -> list[Entry]:
        return [
            entry if mask.any() else NO_VALUE
            for mask in subsets.values()
            for entry in _prf_entries(analysis.scores(row, mask)[:, ECE])
        ]

    is_main = paper.is_main(group.experiment, group.split)
    title = paper.SUBSETS.numbered_title if is_main else paper.SUBSETS.title
    notes = [MEAN_NOTE, "Single texts hold one gold pair, Multi texts more.", _size_note(subsets)]
    columns = column_groups(list(subsets), _PRF)
    return model_table(group, "subsets", title, analysis.scorer, columns, entries, notes, bold=True)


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


def _prf_entries(scores: np.ndarray, significant: bool = False) -> list[Entry]:
    """Average `scores`, of shape [seeds, (precision, recall, F1)], over seeds."""
    precision, recall, f1 = scores.T
    f1_entry = replace(mean_and_deviation(f1), significant=significant)
    return [number(precision.mean()), number(recall.mean()), f1_entry]


def _significance_notes(analysis: Analysis) -> list[str]:
    if not analysis.others:
        return ["There is no second model to test against."]
    notes = [
        f"† marks an F1 that differs from that of {analysis.reference.name} by the exact two-sided "
        f"Wilcoxon signed-rank test over their common seeds, at unadjusted p < {stats.ALPHA}."
    ]
    needed = stats.seeds_needed()
    too_few = [
        name for name, tests in analysis.differences.items() if tests["ece"].common_seeds < needed
    ]
    if too_few:
        names = "any row" if len(too_few) == len(analysis.others) else ", ".join(too_few)
        notes.append(f"The test needs {needed} common seeds, so it cannot mark {names}.")
    return notes


def _size_note(subsets: Mapping[str, np.ndarray]) -> str:
    return f"Texts: {', '.join(f'{name} {mask.sum()}' for name, mask in subsets.items())}."
