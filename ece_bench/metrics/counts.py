"""Per-text counts, and the micro-averaged scores made from them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ece_bench.errors import unknown_name
from ece_bench.metrics import partial, released, strict
from ece_bench.schema import CausalPair

# An array of counts holds the first three of these, which are the paper's, or all five.
METRIC_LABELS = {"eae": "EAE", "cet": "CET", "ece": "ECE", "pair": "Pair", "partial": "Partial"}
METRICS = tuple(METRIC_LABELS)
PAPER_METRICS = METRICS[:3]

Pairs = Sequence[CausalPair]


def _count_strict(gold: Pairs, predicted: Pairs) -> list[strict.Counts]:
    *others, pair = strict.count(gold, predicted)
    # If `pair` has no false positive or no false negative, `partial` cannot match any more.
    return [*others, pair, partial.count(gold, predicted) if all(pair[1:]) else pair]


SCORERS = {"strict": _count_strict, "released": released.count}
SCORER_METRICS = {"strict": METRICS, "released": PAPER_METRICS}


def main_first(main_metric: str) -> tuple[str, ...]:
    """Return METRICS in a table's order: `pair` and `partial` lead if `pair` is the main metric."""
    return METRICS if main_metric in PAPER_METRICS else METRICS[3:] + PAPER_METRICS


def count_texts(
    gold: Sequence[Pairs], predicted: Sequence[Pairs], scorer: str = "strict"
) -> np.ndarray:
    """Count each text's hits and errors, as integers of shape [texts, metrics, (tp, fp, fn)]."""
    if scorer not in SCORERS:
        raise unknown_name("scorer", scorer, SCORERS)
    texts = (SCORERS[scorer](*text) for text in zip(gold, predicted, strict=True))
    numbers = (number for text in texts for metric in text for number in metric)
    return np.fromiter(numbers, dtype=np.int64).reshape(-1, len(SCORER_METRICS[scorer]), 3)


def precision_recall_f1(counts: ArrayLike) -> np.ndarray:
    """Map [..., (tp, fp, fn)] to [..., (precision, recall, F1)] in percent; 0 if undefined."""
    tp, fp, fn = np.moveaxis(np.asarray(counts, dtype=np.float64), -1, 0)
    totals = np.stack([tp + fp, tp + fn, tp + (fp + fn) / 2], axis=-1)
    return np.divide(100 * tp[..., None], totals, out=np.zeros_like(totals), where=totals > 0)


def summarise(counts: ArrayLike) -> dict[str, dict[str, Any]]:
    """Return each metric's totals and scores, as `score --json`.

    `counts` is [texts, metrics, 3]; or already summed, as [metrics, 3] or flat.
    """
    array = np.asarray(counts, dtype=np.int64)
    totals = array.sum(axis=0) if array.ndim == 3 else array.reshape(-1, 3)
    keys = ("tp", "fp", "fn", "precision", "recall", "f1")
    return {
        metric: dict(zip(keys, total.tolist() + precision_recall_f1(total).tolist(), strict=True))
        for metric, total in zip(METRICS, totals, strict=False)
    }
