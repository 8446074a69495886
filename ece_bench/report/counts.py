"""A row's per-text counts, read from its cells."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ece_bench.errors import InputError
from ece_bench.metrics import ERROR_KINDS, METRICS, PAPER_METRICS, summarise
from ece_bench.report.model_row import ModelRow
from ece_bench.results.reading import KnownCounts, StoredCell
from ece_bench.results.record import COUNTS_FILE
from ece_bench.stats import known_scores


@dataclass(frozen=True)
class RowCounts:
    """One model's per-text results on one split, over all its seeds. NaN is unknown."""

    ids: list[str]
    gold_pairs: np.ndarray
    shares_segment_with_train: np.ndarray
    # Seed -> [texts, metrics, (tp, fp, fn)]
    by_seed: dict[int, np.ndarray]
    # [seeds, error kinds, texts]
    errors: np.ndarray
    # (gold type, predicted type) -> count, summed over seeds
    confusions: Counter[tuple[str, str]]
    # Why some counts are unknown; empty if none is.
    problem: str

    def scores(self, mask: np.ndarray | None = None) -> np.ndarray:
        """Return [seeds, metrics, (precision, recall, F1)] on all texts, or on those in `mask`."""
        return known_scores([counts.sum(axis=0) for counts in self.within(mask).values()])

    def within(self, mask: np.ndarray | None) -> dict[int, np.ndarray]:
        """Return `by_seed` for all texts, or for those in `mask`."""
        return {seed: c if mask is None else c[mask] for seed, c in self.by_seed.items()}


def read_counts(row: ModelRow, split: str, scorer: str, metrics: Sequence[str]) -> RowCounts:
    """Read a row's per-text counts of `metrics`, and check them against `run.json`."""
    by_seed, errors = {}, []
    confusions: Counter[tuple[str, str]] = Counter()
    ids, problem = None, ""
    for cell in row.cells:
        try:
            known = _known_counts(cell, split, metrics)
            stored = known.counts
            arrays = {name: stored.array(name) for name in ("strict", scorer)}
            unknown = [np.nan] * len(stored.ids)
            errors.append(np.array([stored.errors.get(k, unknown) for k in ERROR_KINDS], float))
        except (KeyError, ValueError) as error:
            raise InputError(f"{cell.path / COUNTS_FILE}: damaged ({error!r})") from None
        ids, problem = ids or stored.ids, problem or known.problem
        # Some tables take their scores from run.json and others from these counts.
        totals = cell.record.scores[split][scorer].items()
        if stored.ids != ids or not totals <= summarise(arrays[scorer]).items():
            raise InputError(f"{cell.path / COUNTS_FILE}: does not belong to this run")
        by_seed[cell.record.seed] = select_metrics(arrays[scorer], arrays["strict"], metrics)
        for gold, predicted, times in stored.confusions:
            confusions[gold, predicted] += times
    return RowCounts(
        stored.ids,
        np.array(stored.gold_pairs),
        np.array(stored.shares_segment_with_train),
        by_seed,
        np.array(errors),
        confusions,
        problem,
    )


def select_metrics(counts: np.ndarray, strict: np.ndarray, metrics: Sequence[str]) -> np.ndarray:
    """Return [texts, metrics, 3]: from `counts` if it has the metric, else `strict`, else NaN."""
    every = np.full((len(counts), len(METRICS), 3), np.nan)
    for source in (strict, counts):
        every[:, : source.shape[1]] = source
    return every[:, [METRICS.index(metric) for metric in metrics]]


def unknown_notes(problems: Mapping[str, str]) -> list[str]:
    """Explain what is unknown. `problems` has the reason, or nothing, for each row's label."""
    return [
        f"Unknown for {', '.join(label for label in problems if problems[label] == problem)}: an "
        f"earlier release did not store these counts, and {problem}"
        for problem in dict.fromkeys(filter(None, problems.values()))
    ]


def _known_counts(cell: StoredCell, split: str, metrics: Sequence[str]) -> KnownCounts:
    # Every cell stores the paper's metrics, and scoring an older one again takes time.
    if set(metrics) <= set(PAPER_METRICS):
        return KnownCounts(cell.counts()[split])
    return cell.known_counts(split)
