"""The table of scores by event type, which has a line for each type and columns for each model."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ece_bench.errors import InputError
from ece_bench.metrics import PAPER_METRICS, precision_recall_f1
from ece_bench.report import marks
from ece_bench.report.analysis import Analysis
from ece_bench.report.model_row import ModelRow
from ece_bench.report.recipes import origin_notes
from ece_bench.report.tables import layout
from ece_bench.report.tables.chosen import ENCODER_KEYS
from ece_bench.report.tables.score_columns import Score, score_entries
from ece_bench.report.tables.table import Column, Entry, Section, Table, number

_CET = PAPER_METRICS.index("cet")
# Seed -> event type -> tp, fp and fn of each metric.
_TypeCounts = dict[int, dict[str, list[int]]]


def type_table(analysis: Analysis, scores: Sequence[Score]) -> Table:
    """Tabulate `scores` on each event type that the gold has, the commonest first."""
    if analysis.requested_test == marks.BOOTSTRAP:
        raise InputError("The bootstrap needs each text's counts, which are not stored by type.")
    group, rows, reference = analysis.group, analysis.group.rows, analysis.reference
    stored = {row.name: _read(row, group.split, analysis.scorer) for row in rows}
    tests = {
        row.name: marks.choose_test(reference.seeds, row.seeds, marks.WILCOXON)
        for row in analysis.others
    }
    first = stored[reference.name][reference.seeds[0]]
    gold = {name: int(_as_array(first[name])[0, _CET, ::2].sum()) for name in first}

    lines = []
    for event_type in sorted(filter(gold.get, gold), key=lambda name: (-gold[name], name)):
        counts = {
            name: {seed: _as_array(types.get(event_type)) for seed, types in by_seed.items()}
            for name, by_seed in stored.items()
        }
        found = marks.find_marks(counts, reference.name, tests)
        by_model = [
            score_entries(name, precision_recall_f1(np.vstack([*c.values()])), scores, found)
            for name, c in counts.items()
        ]
        layout.bold_highest(by_model)
        label = Entry(group.data.english_types.get(event_type, event_type))
        lines.append([label, number(gold[event_type], "d"), *(e for m in by_model for e in m)])

    labelled = {row.label: tests[row.name] for row in analysis.others}
    return Table(
        group.name,
        "Results by event type",
        [
            Column("Event type", is_text=True),
            Column("Pairs"),
            *(
                Column(score.label, row.label, name=f"{row.name} {score.label.lower()}")
                for row in rows
                for score in scores
            ),
        ],
        [Section("", lines)],
        group.metadata(analysis.scorer),
        [
            layout.MEAN_NOTE,
            "A pair counts for the types of both its events.",
            *marks.mark_notes(reference.label, labelled, marks.WILCOXON),
            *origin_notes(rows, ENCODER_KEYS),
            _encoder_note(rows),
        ],
    )


def _read(row: ModelRow, split: str, scorer: str) -> _TypeCounts:
    return {cell.record.seed: cell.type_counts(split)[scorer] for cell in row.cells}


def _as_array(counts: list[int] | None) -> np.ndarray:
    """Return a type's counts as those of one text: [1, metrics, (tp, fp, fn)]."""
    return np.array(counts or [0] * 3 * len(PAPER_METRICS)).reshape(1, len(PAPER_METRICS), 3)


def _encoder_note(rows: Sequence[ModelRow]) -> str:
    labels = defaultdict(list)
    for row in rows:
        labels[row.encoder].append(row.label)
    parts = [f"{encoder} for {', '.join(each)}" for encoder, each in labels.items()]
    return f"Encoder: {'; '.join(parts) if len(parts) > 1 else rows[0].encoder}."
