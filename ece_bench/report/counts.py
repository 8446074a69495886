"""A row's per-text counts, read from its cells."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from ece_bench.errors import InputError
from ece_bench.metrics import ERROR_KINDS, METRICS, precision_recall_f1
from ece_bench.report.results import Row
from ece_bench.results.record import COUNTS_FILE


@dataclass(frozen=True)
class RowCounts:
    ids: list[str]
    gold_pairs: np.ndarray
    shares_segment_with_train: np.ndarray
    # Seed -> [texts, metrics, (tp, fp, fn)]
    by_seed: dict[int, np.ndarray]
    # [seeds, error kinds, texts]
    errors: np.ndarray
    # (gold type, predicted type) -> times, over all seeds
    confusions: Counter[tuple[str, str]]

    def scores(self, texts: np.ndarray) -> np.ndarray:
        """[seeds, metrics, (precision, recall, F1)] on the texts that a mask selects."""
        return precision_recall_f1(np.array([c[texts].sum(axis=0) for c in self.by_seed.values()]))


def read_counts(row: Row, split: str, scorer: str) -> RowCounts:
    by_seed, errors = {}, []
    confusions: Counter[tuple[str, str]] = Counter()
    ids = None
    for cell in row.cells:
        try:
            stored = cell.counts()[split]
            counts = np.array(stored.counts[scorer]).reshape(len(stored.ids), len(METRICS), 3)
            errors.append([stored.errors[kind] for kind in ERROR_KINDS])
        except (KeyError, ValueError) as error:
            raise InputError(f"{cell.path / COUNTS_FILE}: damaged ({error!r})") from None
        ids = ids or stored.ids
        # Tables take totals from run.json and subsets from here, so the two must agree.
        if (
            stored.ids != ids
            or (counts.sum(axis=0) != Row("", (cell,)).totals(split, scorer)).any()
        ):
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
