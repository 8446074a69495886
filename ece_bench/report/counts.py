"""A row's per-text counts, read from its cells."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from ece_bench.errors import InputError
from ece_bench.metrics import ERROR_KINDS, PAPER_METRICS, precision_recall_f1
from ece_bench.report.model_row import ModelRow
from ece_bench.results.record import COUNTS_FILE


@dataclass(frozen=True)
class RowCounts:
    """One model's per-text results on one split, over all its seeds."""

    ids: list[str]
    gold_pairs: np.ndarray
    shares_segment_with_train: np.ndarray
    # Seed -> [texts, metrics, (tp, fp, fn)]
    by_seed: dict[int, np.ndarray]
    # [seeds, error kinds, texts]
    errors: np.ndarray
    # (gold type, predicted type) -> count, summed over seeds
    confusions: Counter[tuple[str, str]]

    def scores(self, mask: np.ndarray) -> np.ndarray:
        """Return [seeds, metrics, (precision, recall, F1)] on the texts that `mask` selects."""
        return precision_recall_f1(np.array([c[mask].sum(axis=0) for c in self.by_seed.values()]))


def read_counts(row: ModelRow, split: str, scorer: str) -> RowCounts:
    """Read a row's per-text counts, and check them against the totals in `run.json`."""
    by_seed, errors = {}, []
    confusions: Counter[tuple[str, str]] = Counter()
    ids = None
    for cell, totals in zip(row.cells, row.totals(split, scorer), strict=True):
        try:
            stored = cell.counts()[split]
            counts = np.array(stored.counts[scorer]).reshape(len(stored.ids), len(PAPER_METRICS), 3)
            errors.append([stored.errors[kind] for kind in ERROR_KINDS])
        except (KeyError, ValueError) as error:
            raise InputError(f"{cell.path / COUNTS_FILE}: damaged ({error!r})") from None
        ids = ids or stored.ids
        # Overall scores come from run.json and subset scores from these counts, so they must agree.
        if stored.ids != ids or (counts.sum(axis=0) != totals).any():
            raise InputError(f"{cell.path / COUNTS_FILE}: does not belong to this run")
        by_seed[cell.record.seed] = counts
        for gold, predicted, times in stored.confusions:
            confusions[gold, predicted] += times
    return RowCounts(
        stored.ids,
        np.array(stored.gold_pairs),
        np.array(stored.shares_segment_with_train),
        by_seed,
        np.array(errors),
        confusions,
    )
