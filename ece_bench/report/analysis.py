"""The counts and statistics that a group's tables and figures share."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ece_bench import stats
from ece_bench.metrics import METRIC_LABELS, PAPER_METRICS
from ece_bench.metrics.breakdown import pair_subsets
from ece_bench.report import paper
from ece_bench.report.counts import RowCounts, read_counts, unknown_notes
from ece_bench.report.groups import Group
from ece_bench.report.marks import Mark, choose_test, find_marks, mark_notes
from ece_bench.report.model_row import F1, ModelRow


@dataclass(frozen=True)
class Analysis:
    """One group under one scorer. Counts and statistics are computed on first use."""

    group: Group
    scorer: str
    requested_reference: str | None = None
    # None for Wilcoxon's test where a row has enough seeds, and the bootstrap elsewhere.
    requested_test: str | None = None
    requested_metrics: tuple[str, ...] = ()

    @property
    def metrics(self) -> tuple[str, ...]:
        """The metrics along every array's metric axis: the requested ones, or else all."""
        return self.requested_metrics or self.group.metrics

    @property
    def main_metric(self) -> str:
        """The metric that rows are ranked and drawn by."""
        return self.group.data.main_metric

    @cached_property
    def reference(self) -> ModelRow:
        """The row to test against: the requested one if run, else DualCor, else the first."""
        rows = self.group.finished_rows
        requested = [row for row in rows if row.name == self.requested_reference]
        return [*requested, *(row for row in rows if row.model == paper.REFERENCE_MODEL), *rows][0]

    @cached_property
    def others(self) -> list[ModelRow]:
        """The finished rows other than the reference."""
        return [row for row in self.group.finished_rows if row.name != self.reference.name]

    @cached_property
    def counts(self) -> dict[str, RowCounts]:
        """The per-text counts, by row name."""
        scored = self.group.split, self.scorer, self.metrics
        return {row.name: read_counts(row, *scored) for row in self.group.finished_rows}

    @cached_property
    def bootstrap(self) -> dict[str, stats.BootstrapScores]:
        """The bootstrap resamples of F1, by row name."""
        systems = [counts.by_seed for counts in self.counts.values()]
        return dict(zip(self.counts, stats.multi_bootstrap(systems), strict=True))

    @cached_property
    def differences(self) -> dict[str, dict[str, stats.Difference]]:
        """The reference's F1 minus each other row's, by row name and metric."""
        return {row.name: self.difference(self.reference, row) for row in self.others}

    def difference(self, first: ModelRow, other: ModelRow) -> dict[str, stats.Difference]:
        """Return `first` minus `other`, for each metric that is known for both."""
        both = self.bootstrap[first.name], self.bootstrap[other.name]
        return stats.differences(*both, self.metrics)

    def interval(self, row: ModelRow, metric: str) -> np.ndarray:
        """Return the bounds of the 95% bootstrap interval of a row's mean F1."""
        return stats.interval(self.bootstrap[row.name].resampled[:, self.metrics.index(metric)])

    @cached_property
    def tests(self) -> dict[str, str | None]:
        """The test behind each other row's marks, by row name; None if it has too few seeds."""
        seeds = self.reference.seeds
        return {r.name: choose_test(seeds, r.seeds, self.requested_test) for r in self.others}

    def marks(self, mask: np.ndarray | None = None) -> dict[tuple[str, str], Mark]:
        """Return the marks by row name and metric, on all texts or on those in `mask`."""
        counts = {name: each.within(mask) for name, each in self.counts.items()}
        return find_marks(counts, self.metrics, self.reference.name, self.tests)

    def mark_notes(self) -> list[str]:
        """Return the notes that explain the marks."""
        tests = {row.label: self.tests[row.name] for row in self.others}
        return mark_notes(self.reference.label, tests, self.requested_test)

    def metric_notes(self, shown: Collection[str]) -> list[str]:
        """Return the notes that `pair` and `partial` need, if a table shows either."""
        problems = {row.label: self.counts[row.name].problem for row in self.group.finished_rows}
        needs_them = not set(shown) <= set(PAPER_METRICS)
        return [*strict_only_notes(shown, self.scorer), *unknown_notes(problems)] * needs_them

    @property
    def pair_subsets(self) -> dict[str, np.ndarray]:
        """Masks of all texts, of those with one gold pair, and of those with several."""
        pairs = self.counts[self.reference.name].gold_pairs
        subsets = pair_subsets(pairs)
        return {"Overall": pairs >= 0, "Single": subsets["single"], "Multi": subsets["multi"]}

    @property
    def overlap_subsets(self) -> dict[str, np.ndarray]:
        """Masks of the texts that do not, and do, share a segment with a training text."""
        shared = self.counts[self.reference.name].shares_segment_with_train
        return {"Unshared": ~shared, "Shared": shared}

    def scores(self, row: ModelRow, mask: np.ndarray | None = None) -> np.ndarray:
        """Return [seeds, metrics, (precision, recall, F1)] on all texts, or on those in `mask`."""
        return self.counts[row.name].scores(mask)

    def f1(self, row: ModelRow, metric: str, mask: np.ndarray | None = None) -> np.ndarray:
        """Return one metric's F1 for each seed, on all texts or on those in `mask`."""
        return self.scores(row, mask)[:, self.metrics.index(metric), F1]


def strict_only_notes(shown: Collection[str], scorer: str) -> list[str]:
    """Return a note if a table under `scorer` shows metrics that only the strict scorer has."""
    labels = [METRIC_LABELS[metric] for metric in shown if metric not in PAPER_METRICS]
    if scorer == "strict" or not labels:
        return []
    verb = "are" if len(labels) > 1 else "is"
    return [f"{' and '.join(labels)} {verb} always under the strict scorer."]
