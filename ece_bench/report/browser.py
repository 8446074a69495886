"""The data for the HTML page's error browser: test texts with gold and predicted pairs."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ece_bench.data import load_dataset, read_predictions
from ece_bench.errors import InputError
from ece_bench.metrics import align, error_kinds, partial
from ece_bench.metrics.counts import Pairs
from ece_bench.metrics.strict import whole_pairs
from ece_bench.report.analysis import Analysis
from ece_bench.report.leaderboard import find_boards, ranked
from ece_bench.report.model_row import ModelRow
from ece_bench.report.names import dataset_name
from ece_bench.results.record import PREDICTIONS_FILE
from ece_bench.schema import CausalPair, Example

RIGHT, CLOSE, WRONG = "right", "close", "wrong"


def browser_data(analyses: Sequence[Analysis], name_or_path: str | Path) -> dict[str, Any]:
    """Return the dataset's test texts and each model's predictions, best model first."""
    dataset = load_dataset(name_or_path)
    tested = [
        a for a in analyses if (a.group.data.checksum, a.group.split) == (dataset.checksum, "test")
    ]
    if not tested:
        raise InputError(f"{name_or_path}: none of these results was tested on this data.")
    # Equal data under two names is one corpus here.
    data = tested[0].group.data
    (board,) = find_boards(
        (replace(a, group=replace(a.group, data=data)) for a in tested), with_ablations=True
    )
    board = replace(board, requested_metrics=(board.main_metric,))
    rows = [row for _, row in ranked(board, board.main_metric) if row.cells[0].path.is_dir()]
    if not rows:
        raise InputError(
            "The reference predictions are not installed. Use a clone's results folder."
        )
    return {
        "name": board.group.name,
        "label": dataset_name(board.group.dataset),
        "language": dataset.language,
        "english": dict(dataset.labels.english),
        "texts": [
            {"id": e.id, "text": e.text, "gold": list(map(_as_lists, e.pairs))}
            for e in dataset.test
        ],
        "models": [_model_data(row, dataset.test) for row in rows],
    }


def judge_pairs(gold: Pairs, predicted: Pairs) -> list[tuple[str, int | None]]:
    """Return each predicted pair's verdict, and the index of the gold pair that it stands for.

    The RIGHT ones are the true positives of `pair`. A CLOSE one overlaps a gold pair that is left
    over, as `partial` asks.
    """
    waiting = defaultdict(list)
    for index, content in enumerate(whole_pairs(gold)):
        waiting[content].append(index)
    equal = [waiting[c].pop(0) if waiting[c] else None for c in whole_pairs(predicted)]
    left = sorted(index for indices in waiting.values() for index in indices)
    verdicts: list[tuple[str, int | None]] = []
    for pair, match in zip(predicted, equal, strict=True):
        overlapping = (index for index in left if partial.count([gold[index]], [pair])[0])
        if match is not None:
            verdicts.append((RIGHT, match))
        elif (close := next(overlapping, None)) is not None:
            left.remove(close)
            verdicts.append((CLOSE, close))
        else:
            verdicts.append((WRONG, None))
    return verdicts


def _model_data(row: ModelRow, examples: Sequence[Example]) -> dict[str, Any]:
    """Return the predictions, their verdicts and the kinds of error of the row's lowest seed."""
    cell = row.cells[0]
    file = cell.path / PREDICTIONS_FILE
    predicted = align(examples, read_predictions(file), file)
    texts = [(example.pairs, pairs) for example, pairs in zip(examples, predicted, strict=True)]
    return {
        "name": row.name,
        "label": row.label,
        "seed": cell.record.seed,
        "pairs": [list(map(_as_lists, pairs)) for pairs in predicted],
        "verdicts": [judge_pairs(*text) for text in texts],
        "errors": [sorted(error_kinds(*text)) for text in texts],
    }


def _as_lists(pair: CausalPair) -> list[Any]:
    """Write a pair as [cause, effect], and each event as [type, [[role, text, start], ...]]."""
    return [[e.type, [[a.role, a.text, a.start] for a in e.arguments]] for e in pair.events]
