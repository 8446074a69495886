"""Turning a model's predictions into the scores, counts and lines that a cell stores."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ece_bench import metrics
from ece_bench.data import shares_segment_with_train, to_record
from ece_bench.data.dataset import Dataset
from ece_bench.results.record import SplitCounts
from ece_bench.schema import CausalPair

Predictions = Sequence[Sequence[CausalPair]]


def score_split(
    dataset: Dataset, split: str, predicted: Predictions
) -> tuple[dict[str, Any], SplitCounts]:
    """Return each scorer's scores against the uncut gold, and the per-text counts behind them."""
    examples = dataset.split(split)
    gold = [example.pairs for example in examples]
    counts = {scorer: metrics.count_texts(gold, predicted, scorer) for scorer in dataset.scorers}
    paper = len(metrics.PAPER_METRICS)
    both = list(zip(gold, predicted, strict=True))
    kinds = [metrics.error_kinds(*pairs) for pairs in both]
    confusions = Counter(types for pairs in both for types in metrics.type_confusions(*pairs))
    return {scorer: metrics.summarise(array) for scorer, array in counts.items()}, SplitCounts(
        ids=[example.id for example in examples],
        gold_pairs=[len(pairs) for pairs in gold],
        shares_segment_with_train=shares_segment_with_train(dataset, split),
        counts={scorer: _rows(array[:, :paper]) for scorer, array in counts.items()},
        pair_counts=_rows(counts["strict"][:, paper:]),
        errors={kind: [kind in found for found in kinds] for kind in metrics.ERROR_KINDS},
        confusions=[(*types, count) for types, count in sorted(confusions.items())],
        by_type=metrics.count_types(gold, predicted, dataset.scorers),
    )


def _rows(counts: np.ndarray) -> list[list[int]]:
    return counts.reshape(len(counts), -1).tolist()


def prediction_lines(dataset: Dataset, predicted: Predictions) -> bytes:
    """Return the test predictions as native JSON Lines, without the texts."""
    lines = []
    for example, pairs in zip(dataset.test, predicted, strict=True):
        rounded = [
            pair if pair.score is None else replace(pair, score=round(float(pair.score), 4))
            for pair in pairs
        ]
        record = to_record(example.id, rounded)
        # `int` serves offsets that are NumPy integers.
        lines.append(json.dumps(record, ensure_ascii=False, separators=(",", ":"), default=int))
    return "".join(f"{line}\n" for line in lines).encode(errors="backslashreplace")
