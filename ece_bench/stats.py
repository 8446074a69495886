"""Wilcoxon's signed-rank test, the multi-bootstrap, Holm's adjustment and rank correlation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ece_bench.metrics import METRICS, precision_recall_f1

ALPHA = 0.05
RESAMPLES = 10_000
# Differences are rounded to this many decimals, so that float noise does not hide ties and zeros.
DECIMALS = 9
# The largest array, in elements, that one batch of resamples may use.
_BATCH_SIZE = 500_000


@dataclass(frozen=True)
class Difference:
    """One system's F1 minus another's, in points, on one metric."""

    mean: float
    # The bootstrap's 95% interval and two-sided p-value.
    low: float
    high: float
    bootstrap_p: float
    common_seeds: int
    # None if the systems have no seed in common.
    wilcoxon_p: float | None


@dataclass(frozen=True)
class BootstrapScores:
    """A system's F1 on each metric: for each seed, and averaged over seeds in each resample."""

    # Seed -> [metrics]
    by_seed: Mapping[int, np.ndarray]
    # [resamples, metrics]
    resampled: np.ndarray
    # The same on the same draws of texts, but with seeds drawn independently of `resampled`.
    resampled_again: np.ndarray

    @property
    def mean(self) -> np.ndarray:
        """The mean F1 over seeds, for each metric."""
        return np.mean(list(self.by_seed.values()), axis=0)


def signed_ranks(differences: ArrayLike) -> np.ndarray:
    """Rank the nonzero differences by size, and keep their signs. Ties share their mean rank."""
    rounded = np.round(np.asarray(differences, dtype=float), DECIMALS)
    nonzero = rounded[rounded != 0]
    sizes = np.abs(nonzero)
    doubled = (sizes < sizes[:, None]).sum(axis=1) + (sizes <= sizes[:, None]).sum(axis=1) + 1
    return np.sign(nonzero) * doubled / 2


def wilcoxon(differences: ArrayLike) -> float:
    """Return the exact two-sided p-value. Zeros are dropped, and ties share their mean rank."""
    signed = signed_ranks(differences)
    # SciPy's exact method assumes no ties, so compute the null distribution here. Ranks are
    # doubled to make them integers; probability[s] is the chance that the positive ranks sum to s.
    ranks = np.abs(2 * signed).astype(int)
    probability = np.ones(1)
    for rank in ranks:
        probability = (np.pad(probability, (0, rank)) + np.pad(probability, (rank, 0))) / 2
    smaller_sum = min(ranks[signed > 0].sum(), ranks[signed < 0].sum())
    return min(1.0, 2 * float(probability[: smaller_sum + 1].sum()))


def seeds_needed(comparisons: int = 1) -> int:
    """Return the fewest seeds with which a Holm-adjusted Wilcoxon p-value can be below ALPHA."""
    seeds = 1
    while comparisons * 2 / 2**seeds >= ALPHA:
        seeds += 1
    return seeds


def holm(p_values: ArrayLike) -> np.ndarray:
    """Return the p-values after Holm's step-down adjustment, in the order given."""
    p = np.asarray(p_values, dtype=float)
    order = np.argsort(p, kind="stable")
    adjusted = np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1.0)


def multi_bootstrap(
    systems: Sequence[Mapping[int, np.ndarray]], resamples: int = RESAMPLES, seed: int = 0
) -> list[BootstrapScores]:
    """Bootstrap each system's mean F1 by resampling both texts and seeds.

    A system maps each seed to counts of shape [texts, metrics, (tp, fp, fn)], with NaN for a metric
    that is unknown. All systems get the same draws, so a system's result does not depend on the
    others, and `differences` can compare any two.
    """
    # [texts, seeds, metrics, 3]. Integer sums are exact in float64, in any order, so the result
    # does not depend on the BLAS library or its thread count.
    counts = [np.stack(list(system.values()), axis=1).astype(np.float64) for system in systems]
    texts = len(counts[0])
    # RandomState, unlike Generator, gives the same stream in every NumPy version.
    text_draws = np.random.RandomState([seed, 0])
    # By the number of seeds: [2, resamples, seeds].
    seed_weights = {
        seeds: np.array(
            [_resample_weights(np.random.RandomState([seed, n]), resamples, seeds) for n in (1, 2)]
        )
        for seeds in {len(system) for system in systems}
    }
    resampled = np.empty((len(systems), 2, resamples, counts[0].shape[2]))
    batch = max(1, _BATCH_SIZE // max(texts, *(each[0].size for each in counts)))
    for start in range(0, resamples, batch):
        size = min(batch, resamples - start)
        text_weights = _resample_weights(text_draws, size, texts)
        for system, means in zip(counts, resampled, strict=True):
            totals = (text_weights @ system.reshape(texts, -1)).reshape(size, *system.shape[1:])
            seeds = system.shape[1]
            weighted = _f1(totals) * seed_weights[seeds][:, start : start + size, :, None]
            means[:, start : start + size] = weighted.sum(axis=2) / seeds
    return [
        BootstrapScores(dict(zip(system, _f1(stacked.sum(axis=0)), strict=True)), *means)
        for system, stacked, means in zip(systems, counts, resampled, strict=True)
    ]


def interval(resampled: np.ndarray) -> np.ndarray:
    """Return the bounds of the 95% percentile interval over the first axis."""
    return np.quantile(resampled, [ALPHA / 2, 1 - ALPHA / 2], axis=0)


def differences(
    first: BootstrapScores, other: BootstrapScores, metrics: Sequence[str] = METRICS
) -> dict[str, Difference]:
    """Return `first` minus `other` for each of their `metrics` that is known for both.

    Wilcoxon's test pairs their common seeds.
    """
    paired = [f1 - other.by_seed[s] for s, f1 in first.by_seed.items() if s in other.by_seed]
    # The leader takes the first draw of seeds, so that swapping the systems only turns the sign.
    ahead, behind = first.resampled - other.resampled_again, first.resampled_again - other.resampled
    resampled = np.round(np.where(first.mean >= other.mean, ahead, behind), DECIMALS)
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
        for m, metric in enumerate(metrics[: len(first.mean)])
        if not np.isnan(first.mean[m] - other.mean[m])
    }


def rank_correlation(first: Sequence[float], second: Sequence[float]) -> tuple[float, float] | None:
    """Return Kendall's tau-b and its two-sided p-value. None for under 3 items, or all tied."""
    if len(first) < 3 or min(len(set(first)), len(set(second))) == 1:
        return None
    from scipy.stats import kendalltau

    result = kendalltau(first, second)
    return float(result.statistic), float(result.pvalue)


def known_scores(counts: ArrayLike) -> np.ndarray:
    """Like `precision_recall_f1`, but unknown counts, which are NaN, give NaN and not 0."""
    counts = np.asarray(counts, dtype=np.float64)
    return np.where(np.isnan(counts[..., :1]), np.nan, precision_recall_f1(counts))


def _f1(counts: np.ndarray) -> np.ndarray:
    return known_scores(counts)[..., 2]


def _resample_weights(random: np.random.RandomState, resamples: int, items: int) -> np.ndarray:
    """Count each item's occurrences in `items` draws with replacement: [resamples, items]."""
    drawn = random.randint(items, size=(resamples, items), dtype=np.int64)
    drawn += items * np.arange(resamples)[:, None]
    times = np.bincount(drawn.ravel(), minlength=drawn.size)
    return times.reshape(drawn.shape).astype(np.float64)
