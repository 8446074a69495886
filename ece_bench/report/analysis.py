"""One group under one scorer: the counts and statistics that its tables and figures share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ece_bench import stats
from ece_bench.metrics.breakdown import pair_subsets
from ece_bench.report import paper
from ece_bench.report.counts import RowCounts, read_counts
from ece_bench.report.results import Group, Row


@dataclass(frozen=True)
class Analysis:
    group: Group
    scorer: str
    wanted_reference: str | None = None

    @cached_property
    def reference(self) -> Row:
        """The wanted row; where that was not run, DualCor, or else the first row."""
        choices = [self.group.row(self.wanted_reference or ""), self.group.row(paper.REFERENCE)]
        return next(row for row in (*choices, *self.group.run) if row.cells)

    @cached_property
    def others(self) -> list[Row]:
        return [row for row in self.group.run if row.name != self.reference.name]

    @cached_property
    def counts(self) -> dict[str, RowCounts]:
        return {row.name: read_counts(row, self.group.split, self.scorer) for row in self.group.run}

    @cached_property
    def sampled(self) -> dict[str, stats.Sampled]:
        names = [row.name for row in (self.reference, *self.others)]
        systems = [self.counts[name].by_seed for name in names]
        return dict(zip(names, stats.multi_bootstrap(systems), strict=True))

    @cached_property
    def differences(self) -> dict[str, dict[str, stats.Difference]]:
        """The reference minus each other row, by row and metric."""
        first = self.sampled[self.reference.name]
        return {row.name: stats.differences(first, self.sampled[row.name]) for row in self.others}

    @property
    def pair_subsets(self) -> dict[str, np.ndarray]:
        """Masks over the texts, as in the paper's section 6.5."""
        pairs = self.counts[self.reference.name].gold_pairs
        subsets = pair_subsets(pairs)
        return {"Overall": pairs >= 0, "Single": subsets["single"], "Multi": subsets["multi"]}

    @property
    def overlap_subsets(self) -> dict[str, np.ndarray]:
        shared = self.counts[self.reference.name].shares_segment_with_train
        return {"Unshared": ~shared, "Shared": shared}

    def scores(self, row: Row) -> np.ndarray:
        return row.scores(self.group.split, self.scorer)
