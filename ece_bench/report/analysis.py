"""The counts and statistics that a group's tables and figures share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ece_bench import stats
from ece_bench.metrics.breakdown import pair_subsets
from ece_bench.report import paper
from ece_bench.report.counts import RowCounts, read_counts
from ece_bench.report.groups import Group
from ece_bench.report.marks import Mark, choose_test, find_marks, mark_notes
from ece_bench.report.model_row import ModelRow


@dataclass(frozen=True)
class Analysis:
    """One group under one scorer. Counts and statistics are computed on first use."""

    group: Group
    scorer: str
    requested_reference: str | None = None
    # None for Wilcoxon's test where a row has enough seeds, and the bootstrap elsewhere.
    requested_test: str | None = None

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
        split = self.group.split
        return {row.name: read_counts(row, split, self.scorer) for row in self.group.finished_rows}

    @cached_property
    def bootstrap(self) -> dict[str, stats.BootstrapScores]:
        """The bootstrap resamples of F1, by row name."""
        names = [row.name for row in (self.reference, *self.others)]
        systems = [self.counts[name].by_seed for name in names]
        return dict(zip(names, stats.multi_bootstrap(systems), strict=True))

    @cached_property
    def differences(self) -> dict[str, dict[str, stats.Difference]]:
        """The reference's F1 minus each other row's, by row name and metric."""
        reference = self.bootstrap[self.reference.name]
        return {r.name: stats.differences(reference, self.bootstrap[r.name]) for r in self.others}

    @cached_property
    def tests(self) -> dict[str, str | None]:
        """The test behind each other row's marks, by row name; None if it has too few seeds."""
        seeds = self.reference.seeds
        return {r.name: choose_test(seeds, r.seeds, self.requested_test) for r in self.others}

    def marks(self, mask: np.ndarray | None = None) -> dict[tuple[str, str], Mark]:
        """Return the marks by row name and metric, on all texts or on those in `mask`."""
        counts = {
            name: {seed: c if mask is None else c[mask] for seed, c in each.by_seed.items()}
            for name, each in self.counts.items()
        }
        return find_marks(counts, self.reference.name, self.tests)

    def mark_notes(self) -> list[str]:
        """Return the notes that explain the marks."""
        tests = {row.label: self.tests[row.name] for row in self.others}
        return mark_notes(self.reference.label, tests, self.requested_test)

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
        if mask is None:
            return row.scores(self.group.split, self.scorer)
        return self.counts[row.name].scores(mask)
