"""Per-text counts, and the micro-averaged scores made from them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ece_bench.errors import unknown_name
from ece_bench.metrics import released, strict
from ece_bench.schema import CausalPair

METRICS = ("eae", "cet", "ece")
SCORERS = {"strict": strict.count, "released": released.count}

Pairs = Sequence[CausalPair]


def count_texts(
    gold: Sequence[Pairs], predicted: Sequence[Pairs], scorer: str = "strict"
) -> np.ndarray:
    """Count each text's hits and errors, as integers of shape [texts, METRICS, (tp, fp, fn)]."""
    if scorer not in SCORERS:
        raise unknown_name("scorer", scorer, SCORERS)
    texts = (SCORERS[scorer](*text) for text in zip(gold, predicted, strict=True))
    numbers = (number for text in texts for metric in text for number in metric)
    return np.fromiter(numbers, dtype=np.int64).reshape(-1, len(METRICS), 3)


def precision_recall_f1(counts: ArrayLike) -> np.ndarray:
    """Map [..., (tp, fp, fn)] to [..., (precision, recall, F1)] in percent; 0 if undefined."""
    tp, fp, fn = np.moveaxis(np.asarray(counts, dtype=np.float64), -1, 0)
    totals = np.stack([tp + fp, tp + fn, tp + (fp + fn) / 2], axis=-1)
    return np.divide(100 * tp[..., None], totals, out=np.zeros_like(totals), where=totals > 0)


def summarise(counts: ArrayLike) -> dict[str, dict[str, Any]]:
    """Return each metric's totals and scores, as `score --json`, from per-text or summed counts."""
    totals = np.asarray(counts, dtype=np.int64).reshape(-1, len(METRICS), 3).sum(axis=0)
    keys = ("tp", "fp", "fn", "precision", "recall", "f1")
    return {
        metric: dict(zip(keys, total.tolist() + precision_recall_f1(total).tolist(), strict=True))
        for metric, total in zip(METRICS, totals, strict=True)
    }
