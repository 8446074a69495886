"""Gathering the rows of all experiments into one leaderboard for each dataset."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ece_bench.report import paper
from ece_bench.report.analysis import Analysis
from ece_bench.report.groups import Group, file_name
from ece_bench.report.model_row import ModelRow
from ece_bench.report.names import dataset_order
from ece_bench.results.identity import row_differences


def find_boards(analyses: Iterable[Analysis], with_ablations: bool = False) -> list[Analysis]:
    """Pool the rows that were scored on the same texts. The built-in corpora come first."""
    by_data = defaultdict(list)
    for analysis in analyses:
        by_data[analysis.group.data.name, analysis.group.data.checksum].append(analysis)
    boards, taken = [], Counter[str]()
    for (name, _), members in sorted(by_data.items(), key=lambda item: dataset_order(item[0][0])):
        name = file_name(name)
        taken[name] += 1
        name += f".{taken[name]}" if taken[name] > 1 else ""
        boards.append(_board(members, name, with_ablations))
    return boards


def ranked(board: Analysis, metric: str) -> list[tuple[int | None, ModelRow]]:
    """Return each row's rank by mean F1, best first. Ties share a rank; unknown rows have none."""
    rows = board.group.finished_rows
    f1 = {row.name: round(float(board.f1(row, metric).mean()), 9) for row in rows}
    known = sorted((r for r in rows if not np.isnan(f1[r.name])), key=lambda row: -f1[row.name])
    return [
        *((1 + sum(other > f1[row.name] for other in f1.values()), row) for row in known),
        *((None, row) for row in rows if np.isnan(f1[row.name])),
    ]


def distinct_labels(rows: Sequence[ModelRow]) -> list[str]:
    """Return the rows' labels, with their profiles or else their names where those are needed."""
    labels = [row.label for row in rows]
    # A bare "(paper)" would read as a published figure.
    profiles = [f"{row.records[0].profile} profile" for row in rows]
    for qualifiers in (profiles, [row.name for row in rows]):
        labels = [
            f"{row.label} ({qualifier})" if labels.count(label) > 1 else label
            for row, label, qualifier in zip(rows, labels, qualifiers, strict=True)
        ]
    return labels


def _board(analyses: Sequence[Analysis], name: str, with_ablations: bool) -> Analysis:
    groups = [analysis.group for analysis in analyses]
    # Dev scores and the parts of an ablation are ranked only if there is nothing else.
    groups = [group for group in groups if group.split == "test"] or groups
    if not with_ablations:
        groups = [g for g in groups if g.experiment != paper.ABLATION_TEST.experiment] or groups
    rows = _distinct_rows(groups)
    labelled = zip(rows, distinct_labels(rows), strict=True)
    # Before `pair` existed, ECE was every dataset's main metric.
    first = max(groups, key=lambda group: group.data.main_metric == "pair")
    profiles = {group.profile for group in groups}
    pooled = replace(
        first,
        name=name,
        experiment="",
        profile=first.profile if len(profiles) == 1 else "",
        rows=tuple(replace(row, chosen_label=label) for row, label in labelled),
        notes=(),
    )
    scorers = {analysis.scorer for analysis in analyses}
    return Analysis(pooled, scorers.pop() if len(scorers) == 1 else "strict")


def _distinct_rows(groups: Sequence[Group]) -> list[ModelRow]:
    """Of one model that was run alike in several experiments, keep the row with the most seeds."""
    found = [(group, row) for group in groups for row in group.finished_rows]
    kept: list[tuple[Group, ModelRow]] = []
    for group, row in sorted(found, key=lambda each: -len(each[1].cells)):
        if not any(_is_rerun(row, other) for _, other in kept):
            kept.append((group, row))
    names = Counter(row.name for _, row in kept)
    return [
        replace(row, name=f"{group.name}/{row.name}") if names[row.name] > 1 else row
        for group, row in kept
    ]


def _is_rerun(row: ModelRow, other: ModelRow) -> bool:
    # Imported rows have no profile, and nothing shows that two of them are one model.
    is_trained_namesake = row.name == other.name and bool(row.profile)
    return is_trained_namesake and not row_differences(row.records[0], other.records[0])
