"""The counts and statistics that a group's tables and figures share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ece_bench import stats
from ece_bench.metrics.breakdown import pair_subsets
from ece_bench.report import paper
from ece_bench.report.counts import RowCounts, read_counts
from ece_bench.report.groups import Group
from ece_bench.report.model_row import ModelRow


@dataclass(frozen=True)
class Analysis:
    """One group under one scorer. Counts and statistics are computed on first use."""

    group: Group
    scorer: str
    requested_reference: str | None = None

    @cached_property
    def reference(self) -> ModelRow:
        """The row to test against: the requested one if run, else the paper's, else the first."""
        rows = {row.name: row for row in self.group.finished_rows}
        choices = (self.requested_reference, paper.REFERENCE_MODEL, *rows)
        return next(rows[name] for name in choices if name in rows)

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
