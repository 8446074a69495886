"""Tables of scores: overall, on subsets of the texts, and under both scorers."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ece_bench import stats
from ece_bench.metrics import METRICS
from ece_bench.report import layout, paper
from ece_bench.report.analysis import Analysis
from ece_bench.report.layout import ECE, F1, MEAN_NOTE, METRIC_NAMES, PRF, columns, model_table
from ece_bench.report.results import Group, Row
from ece_bench.report.table import NO_VALUE, Entry, Table, number


def main_table(analysis: Analysis) -> Table:
    """The paper's Table 1, and for their experiments Tables 2, 5 and 7."""
    group = analysis.group

    def entries(row: Row) -> list[Entry]:
        tests = analysis.differences.get(row.name)
        filled = []
        for metric, scores in zip(METRICS, analysis.scores(row).swapaxes(0, 1), strict=True):
            precision, recall, f1 = layout.prf_entries(scores)
            significant = tests is not None and (tests[metric].wilcoxon_p or 1) < stats.ALPHA
            filled += [precision, recall, replace(f1, significant=significant)]
        return filled

    published = paper.SCORE_TABLES.get((group.experiment, group.split))
    title = f"Table {published}: {paper.TITLES[published]}" if published else "Overall results"
    notes = [MEAN_NOTE, *_mark_notes(analysis)]
    figures = columns(METRIC_NAMES, PRF)
    return model_table(group, "main", title, analysis.scorer, figures, entries, notes, bold=True)


def _mark_notes(analysis: Analysis) -> list[str]:
    if not analysis.others:
        return ["There is no second model to test against."]
    notes = [
        f"† marks an F1 that differs from that of {analysis.reference.name} by the exact two-sided "
        f"Wilcoxon signed-rank test over their common seeds, at unadjusted p < {stats.ALPHA}."
    ]
    needed = stats.seeds_needed()
    short = [name for name, by in analysis.differences.items() if by["ece"].common_seeds < needed]
    if short:
        names = "any row" if len(short) == len(analysis.others) else ", ".join(short)
        notes.append(f"It needs {needed} seeds, so the lack of a mark says nothing for {names}.")
    return notes


def subset_table(analysis: Analysis) -> Table:
    """The paper's Table 6."""
    group, subsets = analysis.group, analysis.pair_subsets

    def entries(row: Row) -> list[Entry]:
        return [
            entry if texts.any() else NO_VALUE
            for texts in subsets.values()
            for entry in layout.prf_entries(analysis.counts[row.name].scores(texts)[:, ECE])
        ]

    title = paper.TITLES[paper.SUBSET_TABLE]
    if paper.is_main(group.experiment, group.split):
        title = f"Table {paper.SUBSET_TABLE}: {title}"
    notes = [MEAN_NOTE, "Single texts hold one gold pair, Multi texts more.", _sizes(subsets)]
    figures = columns(list(subsets), PRF)
    return model_table(group, "subsets", title, analysis.scorer, figures, entries, notes, bold=True)


def overlap_table(analysis: Analysis) -> Table:
    subsets = analysis.overlap_subsets

    def entries(row: Row) -> list[Entry]:
        return [
            layout.mean_and_deviation(by_seed) if texts.any() else NO_VALUE
            for texts in subsets.values()
            for by_seed in analysis.counts[row.name].scores(texts)[..., F1].T
        ]

    title = "F1 on texts that do and do not share a segment with train"
    notes = [MEAN_NOTE, _sizes(subsets)]
    figures = columns(list(subsets), METRIC_NAMES)
    return model_table(analysis.group, "overlap", title, analysis.scorer, figures, entries, notes)


def scorer_table(group: Group) -> Table:
    def entries(row: Row) -> list[Entry]:
        strict = row.scores(group.split, "strict")[..., F1].mean(axis=0)
        released = row.scores(group.split, "released")[..., F1].mean(axis=0)
        return [
            entry
            for before, after in zip(strict, released, strict=True)
            for entry in (number(before), number(after), number(after - before, "+z.2f"))
        ]

    note = (
        "Mean F1 of the same predictions. The released scorer counts some missed EAE arguments "
        "more than once, so that even gold scores under 100 on EAE. It also matches pairs and "
        "events one to one, in order, which can move ECE."
    )
    figures = columns(METRIC_NAMES, ("strict", "released", "change"))
    title = "F1 under the two scorers"
    return model_table(group, "scorers", title, "strict and released", figures, entries, [note])


def _sizes(subsets: Mapping[str, np.ndarray]) -> str:
    return f"Texts: {', '.join(f'{name} {texts.sum()}' for name, texts in subsets.items())}."
