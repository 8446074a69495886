"""Choosing a model's decision thresholds on dev."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

import numpy as np

from ece_bench.metrics import strict
from ece_bench.metrics.counts import summarise
from ece_bench.schema import CausalPair, Example, MainMetric

# Called with the thresholds by name; returns each text's pairs.
Decode = Callable[[Mapping[str, float]], list[list[CausalPair]]]


def tune_thresholds(
    decode: Decode,
    gold: Sequence[Example],
    names: Sequence[str],
    grid: Sequence[float],
    metric: MainMetric,
) -> tuple[float, dict[str, float]]:
    """Return the best strict F1 of `metric` on `gold`, and the thresholds from `grid` that give it.

    One shared value is tuned first; then each threshold on its own, in the order of `names`.
    """

    @cache
    def objective(values: tuple[float, ...]) -> tuple[float, float, float]:
        predicted = decode(dict(zip(names, values, strict=True)))
        # These are the four metrics before `partial`, which is slow and plays no part here.
        counts = [strict.count(e.pairs, pairs) for e, pairs in zip(gold, predicted, strict=True)]
        scores = summarise(np.reshape(counts, (len(gold), 4, 3)))
        # Ties go to the higher CET F1, then to the thresholds nearest 0.5.
        return scores[metric]["f1"], scores["cet"]["f1"], -sum(abs(v - 0.5) for v in values)

    best = max(((value,) * len(names) for value in grid), key=objective)
    for index in range(len(names)):
        best = max(((*best[:index], value, *best[index + 1 :]) for value in grid), key=objective)
    return objective(best)[0], dict(zip(names, best, strict=True))
