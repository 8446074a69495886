"""The data for the HTML page's text browser: test texts with gold and predicted pairs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ece_bench.data import load_dataset, read_predictions
from ece_bench.errors import InputError
from ece_bench.metrics import align
from ece_bench.report.analysis import Analysis
from ece_bench.report.build import Chapter
from ece_bench.report.model_row import ModelRow
from ece_bench.report.tables.errors import ERROR_LABELS
from ece_bench.results.record import PREDICTIONS_FILE
from ece_bench.schema import CausalPair, Example


def browser_data(chapters: Sequence[Chapter], name_or_path: str | Path) -> dict[str, Any]:
    """Return the dataset's test texts and each model's predictions, for `browser.js`."""
    dataset = load_dataset(name_or_path)
    analyses = [
        analysis
        for chapter in chapters
        if (analysis := chapter.analysis)
        and (analysis.group.data.checksum, analysis.group.split) == (dataset.checksum, "test")
    ]
    if not analyses:
        raise InputError(f"{name_or_path}: none of these results was tested on this data.")
    return {
        "kinds": list(ERROR_LABELS.values()),
        "english": dict(dataset.labels.english),
        "texts": [
            {"id": e.id, "text": e.text, "gold": _pairs_as_lists(e.pairs)} for e in dataset.test
        ],
        "models": [
            _model_data(a, row, dataset.test) for a in analyses for row in a.group.finished_rows
        ],
    }


def _model_data(analysis: Analysis, row: ModelRow, examples: Sequence[Example]) -> dict[str, Any]:
    """Return the predictions and error kinds of the row's lowest seed."""
    cell = row.cells[0]
    file = cell.path / PREDICTIONS_FILE
    predicted = align(examples, read_predictions(file), file)
    return {
        "label": f"{row.label}, seed {cell.record.seed} ({analysis.group.name})",
        "pairs": [_pairs_as_lists(pairs) for pairs in predicted],
        "errors": [text.nonzero()[0].tolist() for text in analysis.counts[row.name].errors[0].T],
    }


def _pairs_as_lists(pairs: Sequence[CausalPair]) -> list[Any]:
    """Write each pair as [cause, effect], and each event as [type, [[role, text, start], ...]]."""
    return [
        [[e.type, [[a.role, a.text, a.start] for a in e.arguments]] for e in pair.events]
        for pair in pairs
    ]
