"""Our scores beside the published ones. Both are under the `released` scorer."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ece_bench.metrics import METRICS
from ece_bench.report import layout, paper
from ece_bench.report.analysis import Analysis
from ece_bench.report.layout import ECE, F1
from ece_bench.report.results import Group, Row
from ece_bench.report.table import NO_VALUE, NOT_RUN, Entry, Section, Table, number

SCORER = "released"


def published_table(analysis: Analysis) -> Table:
    group = analysis.group
    fallback = paper.SCORE_TABLES["table1" if group.split == "test" else "ablation", group.split]
    source = paper.SCORE_TABLES.get((group.experiment, group.split), fallback)
    table = _beside(
        group,
        "published",
        "F1 beside the published figures",
        source,
        dict(zip(METRICS, layout.METRIC_NAMES, strict=True)),
        lambda row: row.scores(group.split, SCORER)[..., F1].T,
    )
    if group.split != "test":
        return table
    encoders = paper.published(paper.SCORE_TABLES["encoders", "test"])
    best = max(encoders, key=lambda name: encoders[name]["ece"]["f1"])
    note = f"The best published ECE F1 is {encoders[best]['ece']['f1']} ({best}, all fine-tuned)."
    return replace(table, notes=[*table.notes, note])


def published_subset_table(analysis: Analysis) -> Table:
    released = analysis if analysis.scorer == SCORER else replace(analysis, scorer=SCORER)
    subsets = released.pair_subsets
    names = paper.published(paper.SUBSET_TABLE)
    return _beside(
        analysis.group,
        "published-subsets",
        "ECE F1 on Single and Multi texts beside the published figures",
        paper.SUBSET_TABLE,
        {name.lower(): name for name in subsets},
        lambda row: np.array(
            [released.counts[row.name].scores(texts)[:, ECE, F1] for texts in subsets.values()]
        ),
        only=list(names),
    )


def _beside(
    group: Group,
    kind: str,
    title: str,
    source: int,
    headings: Mapping[str, str],
    ours: Callable[[Row], np.ndarray],
    only: Sequence[str] = (),
) -> Table:
    """`headings` maps the published columns to their titles; `ours` is [columns, seeds]."""
    published = paper.published(source)
    sections: dict[str, list[list[Entry]]] = {layout.PAPER_SECTION: [], layout.OTHER_SECTION: []}
    for row in group.rows:
        if only and row.name not in only:
            continue
        theirs = published.get(row.name) if row.in_paper else None
        measured = list(map(layout.mean_and_deviation, ours(row))) if row.cells else None
        line = [Entry(row.label), number(len(row.cells), "d")]
        for index, key in enumerate(headings):
            line.append(measured[index] if measured else NOT_RUN)
            line.append(number(theirs[key]["f1"]) if theirs else NO_VALUE)
        sections[layout.PAPER_SECTION if row.in_paper else layout.OTHER_SECTION].append(line)
    notes = [
        f"Published figures are from Table {source} of Cui et al. (COLING 2022), and were not "
        "measured here. The baselines are this project's adaptations.",
        layout.MEAN_NOTE,
        _profile_note(group),
        *group.notes,
    ]
    return Table(
        f"{group.name}-{kind}",
        title,
        [
            layout.MODEL,
            layout.SEEDS,
            *layout.columns(list(headings.values()), ["ours", "published"]),
        ],
        [Section(name, rows) for name, rows in sections.items()],
        group.facts(SCORER),
        notes,
    )


def _profile_note(group: Group) -> str:
    changes = []
    for key, theirs in paper.published_setting().items():
        if (group.experiment, key) == ("encoders", "encoder.name"):
            continue  # the paper varies it too
        ours = sorted({_shown(row.profile.get(key)) for row in group.run})
        if ours != [_shown(theirs)]:
            changes.append(f"{key} is {' or '.join(ours)}, not {_shown(theirs)}")
    if not changes:
        return f"The profile {group.profile} has the paper's encoder and training recipe."
    return f"The profile {group.profile} differs from the paper's setting: {'; '.join(changes)}."


def _shown(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)
