"""Tables of our scores beside the published ones, under the scorer that the paper used."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ece_bench.metrics import METRIC_LABELS, PAPER_METRICS
from ece_bench.report import paper
from ece_bench.report.analysis import Analysis
from ece_bench.report.groups import Group
from ece_bench.report.model_row import F1, ModelRow
from ece_bench.report.names import model_name
from ece_bench.report.tables import layout
from ece_bench.report.tables.table import NO_VALUE, NOT_RUN, Entry, Table, column_groups, number


def published_table(group: Group) -> Table:
    """Tabulate our F1 and the published F1 on each metric."""
    table = _ours_and_published(
        group,
        group.rows,
        "published",
        "F1 beside the published figures",
        paper.closest_score_table(group.experiment, group.split),
        {metric: METRIC_LABELS[metric] for metric in PAPER_METRICS},
        lambda row: row.scores(group.split, paper.SCORER)[..., F1].T,
    )
    if group.split != "test":
        return table
    model, f1 = paper.best_ece()
    note = f"The best published ECE F1 is {f1} ({model_name(model).label}, fine-tuned)."
    return replace(table, notes=[*table.notes, note])


def published_subset_table(analysis: Analysis) -> Table:
    """Tabulate our ECE F1 and the published one on Single and Multi texts."""
    if analysis.scorer != paper.SCORER:
        analysis = replace(analysis, scorer=paper.SCORER, requested_metrics=("ece",))
    subsets = analysis.pair_subsets
    return _ours_and_published(
        analysis.group,
        [row for row in analysis.group.rows if row.name in paper.SUBSETS.rows],
        "published-subsets",
        "ECE F1 on Single and Multi texts beside the published figures",
        paper.SUBSETS,
        {name.lower(): name for name in subsets},
        lambda row: np.array([analysis.f1(row, "ece", mask) for mask in subsets.values()]),
    )


def _ours_and_published(
    group: Group,
    rows: Sequence[ModelRow],
    kind: str,
    title: str,
    source: paper.PaperTable,
    labels: Mapping[str, str],
    our_f1: Callable[[ModelRow], np.ndarray],
) -> Table:
    """`labels` maps the columns of `source` to headers; `our_f1` returns [columns, seeds]."""

    def lines(row: ModelRow) -> list[list[Entry]]:
        ours = map(layout.mean_and_deviation, our_f1(row)) if row.cells else [NOT_RUN] * len(labels)
        published = source.rows.get(row.name) if row.in_paper else None
        theirs = [number(published[key]["f1"]) if published else NO_VALUE for key in labels]
        return [[entry for pair in zip(ours, theirs, strict=True) for entry in pair]]

    notes = [
        f"Published figures are from {source.label} of {paper.CITATION}. Our baselines are "
        "reimplementations.",
        layout.MEAN_NOTE,
        _profile_note(group),
        *group.notes,
    ]
    return Table(
        f"{group.name}-{kind}",
        title,
        [layout.MODEL, layout.SEEDS, *column_groups(list(labels.values()), ["ours", "published"])],
        layout.model_sections(rows, lines),
        group.metadata(paper.SCORER),
        notes,
    )


def _profile_note(group: Group) -> str:
    rows = [row for row in group.finished_rows if row.proper_name.has_encoder]
    setting = paper.setting(group.experiment).items()
    changed = [key for key, value in setting if any(row.profile.get(key) != value for row in rows)]
    if rows and not any(key.startswith("encoder.") for key in changed):
        but = f", except for {', '.join(changed)}" if changed else ""
        return f"The encoder and training recipe are the published ones{but}."
    ours = " or ".join(dict.fromkeys(row.encoder for row in rows or group.finished_rows))
    recipe = ", with another training recipe" if any(row.profile for row in rows) else ""
    return f"Their encoder is {paper.encoder()}; ours is {ours}{recipe}."
