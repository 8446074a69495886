"""Calibrating a model's confidences on dev, by Platt scaling."""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from ece_bench.data.files import read_text
from ece_bench.data.formats.json_records import parse_json
from ece_bench.schema import CausalPair
from ece_bench.settings import Settings

CALIBRATION_FILE = "calibration.json"
# A pair's confidence, and whether gold has a pair of its two types.
Outcome = tuple[float, bool]


class Calibration(Settings):
    """Maps a confidence to the probability that a pair's two types are right."""

    slope: float
    intercept: float

    @classmethod
    def fit(cls, outcomes: Sequence[Outcome]) -> Self | None:
        """Fit a logistic regression on the logits. Return None unless both outcomes occur."""
        from sklearn.linear_model import LogisticRegression

        is_right = [right for _, right in outcomes]
        if len(set(is_right)) < 2:
            return None
        fitted = LogisticRegression().fit([[_logit(p)] for p, _ in outcomes], is_right)
        return cls(
            slope=round(fitted.coef_.item(), 4), intercept=round(fitted.intercept_.item(), 4)
        )

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        """Read the calibration that lies beside a checkpoint's files, if there is one."""
        path = folder / CALIBRATION_FILE
        return cls.parse(parse_json(read_text(path), path), str(path)) if path.is_file() else None

    def __call__(self, confidence: float) -> float:
        return (1 + math.tanh((self.slope * _logit(confidence) + self.intercept) / 2)) / 2


def outcomes_of(gold: Sequence[CausalPair], predicted: Sequence[CausalPair]) -> list[Outcome]:
    """Judge one text's scored pairs, in order. A gold pair makes only one of them right."""
    unclaimed, outcomes = Counter(pair.types for pair in gold), []
    for pair in predicted:
        if pair.score is not None:
            outcomes.append((pair.score, unclaimed[pair.types] > 0))
            unclaimed[pair.types] -= 1
    return outcomes


def calibration_error(outcomes: Sequence[Outcome]) -> float:
    """Return the mean gap between confidence and precision over ten bins, in percent."""
    gaps = [0.0] * 10
    for confidence, is_right in outcomes:
        gaps[min(int(10 * confidence), 9)] += confidence - is_right
    return 100 * sum(map(abs, gaps)) / max(len(outcomes), 1)


def _logit(probability: float) -> float:
    probability = min(max(probability, 1e-6), 1 - 1e-6)
    return math.log(probability / (1 - probability))
