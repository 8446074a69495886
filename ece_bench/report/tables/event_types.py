"""The table of scores by event type, which has a line for each type and columns for each model."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ece_bench.errors import InputError
from ece_bench.metrics import METRICS
from ece_bench.report import marks
from ece_bench.report.analysis import Analysis, strict_only_notes
from ece_bench.report.counts import select_metrics, unknown_notes
from ece_bench.report.model_row import ModelRow
from ece_bench.report.recipes import origin_notes
from ece_bench.report.tables import layout
from ece_bench.report.tables.chosen import ENCODER_KEYS
from ece_bench.report.tables.score_columns import Score, score_entries
from ece_bench.report.tables.table import Column, Entry, Section, Table, number
from ece_bench.stats import known_scores

_CET = METRICS.index("cet")
# Scorer -> event type -> tp, fp and fn of each metric.
_TypeCounts = dict[str, dict[str, list[int]]]


def type_table(analysis: Analysis, scores: Sequence[Score]) -> Table:
    """Tabulate `scores` on each event type that the gold has, the commonest first."""
    if analysis.requested_test == marks.BOOTSTRAP:
        raise InputError("The bootstrap needs each text's counts, which are not stored by type.")
    group, rows, reference = analysis.group, analysis.group.rows, analysis.reference
    scorer, metrics = analysis.scorer, analysis.metrics
    known = {
        row.name: {c.record.seed: c.known_counts(group.split) for c in row.cells} for row in rows
    }
    problems = {row.label: max(k.problem for k in known[row.name].values()) for row in rows}
    by_type = (k.counts.by_type for by_seed in known.values() for k in by_seed.values())
    if (first := next(filter(None, by_type), None)) is None:
        raise InputError(f"No row has counts by type. {' '.join(unknown_notes(problems))}")
    tests = {
        row.name: marks.choose_test(reference.seeds, row.seeds, marks.WILCOXON)
        for row in analysis.others
    }
    gold = {name: int(_as_array(c)[0, _CET, ::2].sum()) for name, c in first[scorer].items()}

    lines = []
    for event_type in sorted(filter(gold.get, gold), key=lambda name: (-gold[name], name)):
        counts = {
            name: {
                seed: _counts_of_type(each.counts.by_type, event_type, scorer, metrics)
                for seed, each in by_seed.items()
            }
            for name, by_seed in known.items()
        }
        found = marks.find_marks(counts, metrics, reference.name, tests)
        by_model = [
            score_entries(name, known_scores(np.vstack([*c.values()])), metrics, scores, found)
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
            *strict_only_notes(metrics, scorer),
            *unknown_notes(problems),
            *origin_notes(rows, ENCODER_KEYS),
            _encoder_note(rows),
        ],
    )


def _counts_of_type(
    by_type: _TypeCounts | None, event_type: str, scorer: str, metrics: Sequence[str]
) -> np.ndarray:
    """Return a type's counts as those of one text: [1, metrics, (tp, fp, fn)]; NaN if unknown."""
    if by_type is None:
        return np.full((1, len(metrics), 3), np.nan)
    counts, strict = (_as_array(by_type[name][event_type]) for name in (scorer, "strict"))
    return select_metrics(counts, strict, metrics)


def _as_array(counts: list[int]) -> np.ndarray:
    return np.reshape(counts, (1, -1, 3))


def _encoder_note(rows: Sequence[ModelRow]) -> str:
    labels = defaultdict(list)
    for row in rows:
        labels[row.encoder].append(row.label)
    parts = [f"{encoder} for {', '.join(each)}" for encoder, each in labels.items()]
    return f"Encoder: {'; '.join(parts) if len(parts) > 1 else rows[0].encoder}."
