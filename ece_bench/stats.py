"""Significance: Wilcoxon's signed-rank test, the multi-bootstrap, and Holm's adjustment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ece_bench.metrics import METRICS, precision_recall_f1

ALPHA = 0.05
RESAMPLES = 10_000
# Differences are rounded first, or floating-point noise would hide ties and zeros.
DECIMALS = 9
# How many numbers one batch of resamples may hold.
_BATCH_SIZE = 500_000


@dataclass(frozen=True)
class Difference:
    """One system's F1 minus another's, in points, on one metric."""

    mean: float
    # The bootstrap's 95% interval and two-sided p.
    low: float
    high: float
    bootstrap_p: float
    common_seeds: int
    # None when no seed is common.
    wilcoxon_p: float | None


@dataclass(frozen=True)
class Sampled:
    """A system's F1 on each metric: by seed, and as the mean over seeds in each resample."""

    by_seed: Mapping[int, np.ndarray]
    resampled: np.ndarray

    @property
    def mean(self) -> np.ndarray:
        return np.mean(list(self.by_seed.values()), axis=0)


def wilcoxon(differences: ArrayLike) -> float:
    """The exact two-sided p. Zeros are dropped, and ties share their mean rank."""
    rounded = np.round(np.asarray(differences, dtype=float), DECIMALS)
    nonzero = rounded[rounded != 0]
    # SciPy's exact method assumes no ties, so count the sign patterns here. Doubled, mean ranks
    # are whole numbers; chance[s] is the chance that the positive ones sum to s.
    sizes = np.abs(nonzero)
    ranks = (sizes < sizes[:, None]).sum(axis=1) + (sizes <= sizes[:, None]).sum(axis=1) + 1
    chance = np.ones(1)
    for rank in ranks:
        chance = (np.pad(chance, (0, rank)) + np.pad(chance, (rank, 0))) / 2
    smaller_sum = min(ranks[nonzero > 0].sum(), ranks[nonzero < 0].sum())
    return min(1.0, 2 * float(chance[: smaller_sum + 1].sum()))


def seeds_needed(comparisons: int = 1) -> int:
    """The fewest seeds at which Wilcoxon's p, after Holm over `comparisons`, can pass ALPHA."""
    seeds = 1
    while comparisons * 2 / 2**seeds >= ALPHA:
        seeds += 1
    return seeds


def holm(p_values: ArrayLike) -> np.ndarray:
    """Holm's step-down adjustment, in the order given."""
    p = np.asarray(p_values, dtype=float)
    order = np.argsort(p, kind="stable")
    adjusted = np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1.0)


def multi_bootstrap(
    systems: Sequence[Mapping[int, np.ndarray]], resamples: int = RESAMPLES, seed: int = 0
) -> list[Sampled]:
    """Resample the texts, the same for all systems, and each system's seeds.

    A system maps its seeds to counts of shape [texts, metrics, (tp, fp, fn)]. The first system's
    seeds are drawn independently of the others', so compare each of those with the first. No
    system's result depends on which further systems are given.
    """
    # [texts, seeds, metrics, 3]. Sums of whole numbers are exact in float64, in any order, so
    # neither the BLAS library nor its threads can change a result.
    counts = [np.stack(list(system.values()), axis=1).astype(np.float64) for system in systems]
    texts = len(counts[0])
    # RandomState, unlike Generator, gives the same stream in every NumPy version.
    text_draws = np.random.RandomState([seed, 0])
    seed_draws = [np.random.RandomState([seed, 2 if i else 1]) for i in range(len(systems))]
    resampled = np.empty((len(systems), resamples, len(METRICS)))
    batch = max(1, _BATCH_SIZE // max(texts, *(each[0].size for each in counts)))
    for start in range(0, resamples, batch):
        size = min(batch, resamples - start)
        text_weights = _times_drawn(text_draws, size, texts)
        for system, draws, means in zip(counts, seed_draws, resampled, strict=True):
            totals = (text_weights @ system.reshape(texts, -1)).reshape(size, *system.shape[1:])
            seeds = system.shape[1]
            weighted = _f1(totals) * _times_drawn(draws, size, seeds)[..., None]
            means[start : start + size] = weighted.sum(axis=1) / seeds
    return [
        Sampled(dict(zip(system, _f1(stacked.sum(axis=0)), strict=True)), means)
        for system, stacked, means in zip(systems, counts, resampled, strict=True)
    ]


def interval(resampled: np.ndarray) -> np.ndarray:
    """The 95% percentile interval over the first axis."""
    return np.quantile(resampled, [ALPHA / 2, 1 - ALPHA / 2], axis=0)


def differences(first: Sampled, other: Sampled) -> dict[str, Difference]:
    """`first` minus `other`, by metric. Wilcoxon's test pairs the seeds that both have."""
    paired = [f1 - other.by_seed[s] for s, f1 in first.by_seed.items() if s in other.by_seed]
    resampled = np.round(first.resampled - other.resampled, DECIMALS)
    low, high = interval(resampled)
    rarer_side = np.minimum((resampled <= 0).sum(axis=0), (resampled >= 0).sum(axis=0))
    return {
        metric: Difference(
            mean=float(first.mean[m] - other.mean[m]),
            low=float(low[m]),
            high=float(high[m]),
            bootstrap_p=min(1.0, 2 * (int(rarer_side[m]) + 1) / (len(resampled) + 1)),
            common_seeds=len(paired),
            wilcoxon_p=wilcoxon([gap[m] for gap in paired]) if paired else None,
        )
        for m, metric in enumerate(METRICS)
    }


def _f1(counts: np.ndarray) -> np.ndarray:
    return precision_recall_f1(counts)[..., 2]


def _times_drawn(random: np.random.RandomState, resamples: int, items: int) -> np.ndarray:
    """[resamples, items]: how often each item comes up in `items` draws with replacement."""
    drawn = random.randint(items, size=(resamples, items), dtype=np.int64)
    drawn += items * np.arange(resamples)[:, None]
    times = np.bincount(drawn.ravel(), minlength=drawn.size)
    return times.reshape(drawn.shape).astype(np.float64)
