"""The tables of the usual studies: shares of train, other splits, and a grid of settings."""

import json
from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from ece_bench.metrics import METRIC_LABELS
from ece_bench.report.groups import Group
from ece_bench.report.model_row import ModelRow
from ece_bench.report.names import model_name
from ece_bench.report.studies import Study
from ece_bench.report.tables.layout import (
    MEAN_NOTE,
    MODEL,
    SEEDS,
    bold_highest,
    mean_and_deviation,
    model_entry,
)
from ece_bench.report.tables.table import NO_VALUE, NOT_RUN, Column, Entry, Section, Table, number


def study_table(study: Study) -> Table:
    """Build the table of the main metric's F1 for each model and each variant of the data."""
    whole, is_splits = study.whole, study.key == "split_seed"
    lines, notes = {}, [MEAN_NOTE]
    for row in whole.rows:
        f1 = study.f1(row.name)
        lines[row.name] = [mean_and_deviation(f1[v]) if v in f1 else NOT_RUN for v in study.groups]
        if is_splits:
            means = np.array([by_seed.mean() for by_seed in f1.values()])
            is_whole = len(f1) == len(study.groups)
            lines[row.name].append(mean_and_deviation(means) if is_whole else NO_VALUE)
        if changes := study.differences(row.name):
            notes.append(f"The runs of {row.label} also differ: {'; '.join(changes)}.")
    bold_highest(lines.values())
    columns = [Column(label, study.variable) for label in study.value_labels]
    if is_splits:
        columns.append(Column("Mean"))
        notes.append("The last column has the mean and standard deviation over the splits.")
    score = f"{METRIC_LABELS[whole.data.main_metric]} F1"
    every_row = tuple(row for group in study.groups.values() for row in group.finished_rows)
    return Table(
        f"{whole.name}-{study.kind}",
        f"{score} by {'split of the corpus' if is_splits else 'share of the training data'}",
        [MODEL, *columns],
        [Section("", [[_name_entry(row), *lines[row.name]] for row in whole.rows])],
        replace(whole, rows=every_row).metadata(study.scorer),
        notes,
    )


def grid_table(group: Group, scorer: str) -> Table | None:
    """Rank each model's grid points by the main metric on dev. Return None if there are none."""
    on_dev, by_model, metric = group.on_split("dev"), defaultdict(list), group.data.main_metric
    for row in on_dev.finished_rows:
        if point := row.records[0].grid:
            by_model[point.model].append((row, point.values, row.f1("dev", scorer, metric)))
    if not by_model:
        return None
    keys = list(dict.fromkeys(k for points in by_model.values() for _, v, _ in points for k in v))
    lines = []
    for model, points in by_model.items():
        points.sort(key=lambda point: -point[2].mean())
        scores = [[mean_and_deviation(f1)] for _, _, f1 in points]
        bold_highest(scores)
        for (row, values, _), score in zip(points, scores, strict=True):
            name = replace(model_entry(row), text=model_name(model, row.adapter).label)
            settings = [_value_entry(values[key]) if key in values else NO_VALUE for key in keys]
            lines.append([name, *settings, number(len(row.cells), "d"), *score])
    label = f"{METRIC_LABELS[metric]} F1"
    ranked = {row.name for row in on_dev.finished_rows}
    left_out = [r.label for r in group.finished_rows if r.records[0].grid and r.name not in ranked]
    return Table(
        f"{group.name}-grid",
        f"Settings ranked by {label}",
        [MODEL, *(Column(key, is_text=True) for key in keys), SEEDS, Column(label)],
        [Section("", lines)],
        on_dev.metadata(scorer),
        [
            MEAN_NOTE,
            *[f"Not ranked, for want of dev scores: {', '.join(left_out)}."] * bool(left_out),
        ],
    )


def _name_entry(row: ModelRow) -> Entry:
    """A row's number of seeds may differ between the columns, so a CSV does not give one."""
    entry = model_entry(row)
    return replace(entry, fields={k: v for k, v in entry.fields.items() if k != "seeds"})


def _value_entry(value: Any) -> Entry:
    return Entry(value if isinstance(value, str) else json.dumps(value))
