"""Choosing a model's decision thresholds on dev."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

from ece_bench.metrics.counts import count_texts, summarise
from ece_bench.schema import CausalPair, Example

# Called with the thresholds by name; returns each text's pairs.
Decode = Callable[[Mapping[str, float]], list[list[CausalPair]]]


def tune_thresholds(
    decode: Decode, gold: Sequence[Example], names: Sequence[str], grid: Sequence[float]
) -> tuple[float, dict[str, float]]:
    """Return the best strict ECE F1 on `gold`, and the thresholds from `grid` that give it.

    One shared value is tuned first; then each threshold on its own, in the order of `names`.
    """

    @cache
    def objective(values: tuple[float, ...]) -> tuple[float, float, float]:
        predicted = decode(dict(zip(names, values, strict=True)))
        scores = summarise(count_texts([example.pairs for example in gold], predicted))
        # Ties go to the higher CET F1, then to the thresholds nearest 0.5.
        return scores["ece"]["f1"], scores["cet"]["f1"], -sum(abs(v - 0.5) for v in values)

    best = max(((value,) * len(names) for value in grid), key=objective)
    for index in range(len(names)):
        best = max(((*best[:index], value, *best[index + 1 :]) for value in grid), key=objective)
    return objective(best)[0], dict(zip(names, best, strict=True))
