"""The table of all models on all corpora, which says whether their ranking carries over."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from math import comb

from ece_bench import stats
from ece_bench.metrics import METRIC_LABELS
from ece_bench.report.analysis import Analysis
from ece_bench.report.leaderboard import distinct_labels, ranked
from ece_bench.report.model_row import ModelRow
from ece_bench.report.names import dataset_name
from ece_bench.report.recipes import corpus_notes, submission_notes
from ece_bench.report.tables import layout
from ece_bench.report.tables.significance import p_phrase
from ece_bench.report.tables.table import NO_VALUE, NOT_RUN, Column, Entry, Section, Table, number

# A row's name on its board, its adapter and its profile: what makes it one model on all corpora.
_Model = tuple[str, str, str]
# Kendall's tau, its p-value and the number of models, for two corpora in either order.
_Correlations = Mapping[frozenset[int], tuple[float, float, int]]


def corpora_table(boards: Sequence[Analysis]) -> Table | None:
    """Tabulate each model's test F1 on each corpus's main metric. None for under two corpora."""
    tested = (board for board in boards if board.group.split == "test")
    boards = [board for board in tested if not board.group.data.variant.changes]
    if len(boards) < 2:
        return None
    names = [dataset_name(board.group.dataset) for board in boards]
    models: dict[_Model, dict[str, ModelRow]] = {}
    lines: dict[_Model, list[Entry]] = {}
    means: list[dict[_Model, float]] = [{} for _ in boards]
    for column, board in enumerate(boards):
        board = replace(board, requested_metrics=(board.main_metric,))
        for rank, row in ranked(board, board.main_metric):
            model, f1 = _identity(row, board), board.f1(row, board.main_metric)
            models.setdefault(model, {})[names[column]] = row
            entry = layout.mean_and_deviation(f1)
            line = lines.setdefault(model, [NOT_RUN] * len(boards))
            line[column] = replace(entry, bold=rank == 1, remark=f"#{rank}" if rank else "")
            means[column] |= {model: f1.mean()} if rank else {}

    rows = [replace(next(iter(found.values())), chosen_label="") for found in models.values()]
    scores = [
        [
            Entry(
                label, source=row.proper_name.source, fields={"model": row.model, "label": label}
            ),
            *line,
        ]
        for row, label, line in zip(rows, distinct_labels(rows), lines.values(), strict=True)
    ]
    found = _correlations(means)
    agreement = [
        [Entry(name), *(_correlation_entry(found, a, b) for b in range(len(names)))]
        for a, name in enumerate(names)
    ]
    columns = [
        Column(f"{METRIC_LABELS[board.main_metric]} F1", name, name=f"{board.group.name} f1")
        for name, board in zip(names, boards, strict=True)
    ]
    return Table(
        "corpora",
        "All models on all corpora",
        [layout.MODEL, *columns],
        [Section("Main metric", scores), Section("Rank correlation with", agreement, apart=True)],
        {"split": "test", "scorer": " and ".join(dict.fromkeys(b.scorer for b in boards))},
        [
            _verdict(names, found),
            layout.MEAN_NOTE,
            "# is the rank on that corpus. The correlation is Kendall's tau over the n models that "
            "two corpora share: 1 is the same order, and -1 the reverse. It needs 3 models.",
            *corpus_notes(models.values()),
            *submission_notes(rows),
        ],
    )


def _identity(row: ModelRow, board: Analysis) -> _Model:
    def plain(row: ModelRow) -> _Model:
        return row.model, row.adapter, row.records[0].profile

    is_ambiguous = sum(plain(other) == plain(row) for other in board.group.rows) > 1
    return (row.name, *plain(row)[1:]) if is_ambiguous else plain(row)


def _correlations(means: Sequence[Mapping[_Model, float]]) -> _Correlations:
    found = {}
    for (a, first), (b, second) in combinations(enumerate(means), 2):
        common = [model for model in first if model in second]
        if result := stats.rank_correlation(*([f1[m] for m in common] for f1 in (first, second))):
            found[frozenset([a, b])] = (*result, len(common))
    return found


def _correlation_entry(found: _Correlations, a: int, b: int) -> Entry:
    if (result := found.get(frozenset([a, b]))) is None:
        return Entry("") if a == b else NO_VALUE
    tau, p, models = result
    return number(tau, "z.2f", f"n = {models}, {p_phrase(p)}")


def _verdict(names: Sequence[str], found: _Correlations) -> str:
    if not found:
        return "These corpora share too few models to say whether the ranking carries over."
    agree = {pair: tau > 0 and p < stats.ALPHA for pair, (tau, p, _) in found.items()}
    yes, no = (
        "; ".join(" and ".join(names[i] for i in sorted(p)) for p in agree if agree[p] == wanted)
        for wanted in (True, False)
    )
    test = f"a positive rank correlation at unadjusted p < {stats.ALPHA}"
    if not no and len(found) == comb(len(names), 2) > 1:
        yes = "every two corpora"
    if not yes:
        return f"The ranking is not shown to carry over: no two corpora have {test}."
    return f"The ranking broadly carries over ({test}) between {yes}." + (
        f" That is not shown between {no}." if no else ""
    )
