"""From what an adapter returned to what a cell stores."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ece_bench import metrics
from ece_bench.data import shares_segment_with_train, to_record
from ece_bench.data.dataset import Dataset
from ece_bench.errors import TrainingError
from ece_bench.runner.record import SplitCounts
from ece_bench.schema import CausalPair, Labels, Text, in_stored_order
from ece_bench.validation import arguments_of, is_pair_list, offset_problem, unknown_labels

Predictions = Sequence[Sequence[CausalPair]]


def checked(returned: Any, texts: Sequence[Text], labels: Labels) -> Predictions:
    """What `predict` returned, in stored order, if it keeps to the interface."""
    if not isinstance(returned, list | tuple) or len(returned) != len(texts):
        found = f"{len(returned)} lists" if isinstance(returned, list | tuple) else type(returned)
        raise TrainingError(f"predict must return one list for each of {len(texts)} texts: {found}")
    for text, pairs in zip(texts, returned, strict=True):
        if problem := _problem(pairs, text.text, labels):
            raise TrainingError(f"predict returned {problem} for the text with id {text.id!r}")
    return [in_stored_order(pairs) for pairs in returned]


def _problem(pairs: Any, text: str, labels: Labels) -> str | None:
    """Scoring needs no offsets and takes any finite score, so this asks less than the contract."""
    if not is_pair_list(pairs):
        return "something other than a list of CausalPair, made of Event and Argument,"
    for pair in pairs:
        if pair.score is not None and not math.isfinite(pair.score):
            return f"the score {pair.score}"
    if label := next(unknown_labels(pairs, labels), None):
        return f"the unknown {label}"
    if not all(argument.text for argument in arguments_of(pairs)):
        return "an empty argument"
    placed = (a for a in arguments_of(pairs) if (a.start, a.end) != (None, None))
    problem = offset_problem(placed, text)
    return problem and f"wrong offsets ({problem})"


def score_split(
    dataset: Dataset, split: str, predicted: Predictions
) -> tuple[dict[str, Any], SplitCounts]:
    """Each scorer's scores against whole gold, and the per-text counts behind them."""
    examples = dataset.split(split)
    gold = [example.pairs for example in examples]
    counts = {scorer: metrics.count_texts(gold, predicted, scorer) for scorer in dataset.scorers}
    both = list(zip(gold, predicted, strict=True))
    kinds = [metrics.error_kinds(*pairs) for pairs in both]
    confusions = Counter(types for pairs in both for types in metrics.type_confusions(*pairs))
    return {scorer: metrics.summarise(array) for scorer, array in counts.items()}, SplitCounts(
        ids=[example.id for example in examples],
        gold_pairs=[len(pairs) for pairs in gold],
        shares_segment_with_train=shares_segment_with_train(dataset, split),
        counts={scorer: array.reshape(-1, 9).tolist() for scorer, array in counts.items()},
        errors={kind: [kind in found for found in kinds] for kind in metrics.ERROR_KINDS},
        confusions=[(*types, count) for types, count in sorted(confusions.items())],
    )


def prediction_lines(dataset: Dataset, predicted: Predictions) -> bytes:
    """The test predictions as native JSON Lines, without the texts."""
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
