"""Significance tests between two systems, each a results folder or a prediction file."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ece_bench import stats
from ece_bench.data import DATASETS, load_dataset, read_predictions
from ece_bench.errors import InputError, unknown_name
from ece_bench.metrics import METRIC_LABELS, METRICS, align, count_texts
from ece_bench.metrics.counts import SCORER_METRICS
from ece_bench.metrics.gold import Gold
from ece_bench.report.counts import RowCounts, read_counts, unknown_notes
from ece_bench.report.groups import Group, dataset_label, metric_order, read_groups
from ece_bench.report.model_row import UNKNOWN, ModelRow
from ece_bench.report.tables.significance import (
    DIFFERENCE_COLUMNS,
    METRIC_COLUMN,
    WILCOXON_NOTE,
    difference_entries,
    p_entry,
    wilcoxon_entry,
)
from ece_bench.report.tables.table import Entry, Section, Table, column_groups, number
from ece_bench.schema import Example

_PROFILE_KEYS_SHOWN = 6


@dataclass(frozen=True)
class System:
    """One side of a comparison, with its mean F1 on each metric; None if that is unknown."""

    path: str
    # The model and profile are None for a prediction file.
    model: str | None
    profile: str | None
    seeds: int
    f1: dict[str, float | None]

    def __str__(self) -> str:
        stored = f"{self.model}, profile {self.profile}, seeds: {self.seeds}"
        return f"{self.path} ({stored if self.model else 'one prediction file'})"


@dataclass(frozen=True)
class Comparison:
    """The result of `compare`. `differences` has A's F1 minus B's, for each known metric."""

    a: System
    b: System
    dataset: str
    split: str | None
    scorer: str
    texts: int
    differences: dict[str, stats.Difference]
    main_metric: str = "ece"
    # By dotted key, A's value and B's, where their profiles differ.
    profile_differences: dict[str, tuple[Any, Any]] = field(default_factory=dict)
    # Why a metric is unknown, if one is.
    notes: Sequence[str] = ()

    def as_dict(self) -> dict[str, Any]:
        """Return the comparison as JSON-serialisable values."""
        return asdict(self)

    def table(self) -> Table:
        """Return the comparison as a table."""
        notes = [f"A is {self.a}.", f"B is {self.b}.", *self._profile_notes(), *self.notes]
        notes += [f"The main metric is {METRIC_LABELS[self.main_metric]}."]
        if min(self.a.seeds, self.b.seeds) > 1:
            notes += [f"The bootstrap draws {stats.RESAMPLES:,} resamples of texts and seeds."]
            notes += [f"Common seeds: {self.differences['ece'].common_seeds}.", WILCOXON_NOTE]
        else:
            notes += [
                "For a single run the bootstrap resamples texts alone, so the result holds for "
                "those predictions, and may not for another seed.",
                f"Wilcoxon's test needs {stats.seeds_needed()} seeds of each system.",
            ]
        metadata = {"dataset": self.dataset, "split": self.split, "scorer": self.scorer}
        return Table(
            "comparison",
            "A minus B",
            [
                METRIC_COLUMN,
                *column_groups(["A", "B"], ["F1"]),
                *DIFFERENCE_COLUMNS,
                *column_groups(["Bootstrap", "Wilcoxon"], ["p"]),
            ],
            [Section("", [self._line(metric) for metric in self.a.f1])],
            {key: value for key, value in metadata.items() if value} | {"texts": str(self.texts)},
            notes,
        )

    def _line(self, metric: str) -> list[Entry]:
        f1 = (system.f1[metric] for system in (self.a, self.b))
        line = [
            Entry(METRIC_LABELS[metric]),
            *(Entry(UNKNOWN) if v is None else number(v) for v in f1),
        ]
        if (test := self.differences.get(metric)) is None:
            return line
        wilcoxon = wilcoxon_entry(test.wilcoxon_p, test.common_seeds)
        return [*line, *difference_entries(test), p_entry(test.bootstrap_p), wilcoxon]

    def _profile_notes(self) -> list[str]:
        changes = [
            f"{k} is {a} for A and {b} for B" for k, (a, b) in self.profile_differences.items()
        ]
        if (more := len(changes) - _PROFILE_KEYS_SHOWN) > 0:
            changes[_PROFILE_KEYS_SHOWN:] = [f"and {more} more"]
        return [f"The profiles differ: {'; '.join(changes)}."] if changes else []


def compare(
    a: str | Path,
    b: str | Path,
    *,
    dataset: str | Path | None = None,
    split: str | None = None,
    gold_file: str | Path | None = None,
    scorer: str = "strict",
) -> Comparison:
    """Test whether system `a` differs from system `b` in F1.

    Each is a folder with one model's cells, or a prediction file. A file is scored as by
    `ece-bench score`, by default against the dataset of the other system's cells.
    """
    paths = Path(a), Path(b)
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
    stored = {
        path: _read_one_model(path, split or "test", scorer) for path in paths if path.is_dir()
    }
    has_file = any(path not in stored for path in paths)
    data = [group.data for group in stored.values()]
    if data and has_file and dataset is None and gold_file is None:
        if data[0].name not in DATASETS:
            raise InputError(f"Say where the data of {data[0].name} is, with --dataset or --gold.")
        dataset = data[0].name
    checksums = {each.checksum for each in data}
    given = load_dataset(dataset) if data and dataset is not None else None
    checksums |= {given.checksum} if given else set()
    if len(checksums) > 1:
        raise InputError(f"{a} and {b} cannot be compared: the checksums of their data differ.")
    loaded = Gold.load(dataset, split, gold_file, scorer) if has_file or gold_file else None
    gold = loaded.examples if loaded else ()
    split = split or "test"
    mains = [each.main_metric for each in data] + ([loaded.main_metric] if loaded else [])
    # Before `pair` existed, ECE was every dataset's main metric.
    main = "pair" if "pair" in mains and scorer == "strict" else "ece"
    order = metric_order(data[0].base_name if data else loaded.name if loaded else "", main)
    metrics = [metric for metric in order if metric in SCORER_METRICS[scorer]]

    rows = {path: group.finished_rows[0].with_dataset(given) for path, group in stored.items()}
    counts = {path: read_counts(row, split, scorer, metrics) for path, row in rows.items()}
    systems = [
        _in_gold_order(path, counts[path], metrics.index("ece"), scorer, gold)
        if path in stored
        # A file has no seed. A distinct negative one keeps Wilcoxon's test from pairing it.
        else {-1 - side: _file_counts(path, gold, scorer, metrics)}
        for side, path in enumerate(paths)
    ]
    bootstrap = stats.multi_bootstrap(systems)
    first, second = (
        _system(p, rows.get(p), b, metrics) for p, b in zip(paths, bootstrap, strict=True)
    )
    problems = {side: counts[p].problem for side, p in zip("AB", paths, strict=True) if p in counts}
    gold_name = dataset_label(loaded.name, loaded.synthetic) if loaded else ""
    return Comparison(
        first,
        second,
        dataset_label(data[0].name, data[0].synthetic) if data else gold_name,
        None if gold_file and not data else split,
        scorer,
        len(next(iter(systems[0].values()))),
        stats.differences(bootstrap[0], bootstrap[1], metrics),
        main,
        _profile_differences([row.profile for row in rows.values()]),
        unknown_notes(problems),
    )


def _read_one_model(folder: Path, split: str, scorer: str) -> Group:
    groups = read_groups(folder)
    rows = [row for group in groups for row in group.rows]
    if len(rows) != 1:
        example = f", such as {rows[0].cells[0].path.parent}" if rows else ""
        raise InputError(f"{folder} holds {len(rows)} models. Give the folder of one{example}.")
    group = groups[0].on_split(split)
    if not group.finished_rows:
        known = " or ".join(rows[0].records[0].scores)
        raise InputError(f"{folder} has no {split} scores. Give --split {known}.")
    if scorer not in group.scorers:
        raise unknown_name(f"scorer for {folder}", scorer, group.scorers)
    return group


def _in_gold_order(
    folder: Path, counts: RowCounts, ece: int, scorer: str, gold: tuple[Example, ...]
) -> dict[int, np.ndarray]:
    """Return a folder's counts by seed, in the order of `gold` if given. `ece` is ECE's index."""
    if not gold:
        return counts.by_seed
    position = {id: index for index, id in enumerate(counts.ids)}
    if position.keys() == {example.id for example in gold}:
        order = [position[example.id] for example in gold]
        by_seed = {seed: each[order] for seed, each in counts.by_seed.items()}
        # If the labels are the same, each text's tp + fn is its number of gold items.
        tp, _, fn = next(iter(by_seed.values()))[:, ece].T
        no_predictions = count_texts([example.pairs for example in gold], [()] * len(gold), scorer)
        if (tp + fn == no_predictions[:, METRICS.index("ece"), 2]).all():
            return by_seed
    raise InputError(f"{folder} was scored on other texts or labels than this gold.")


def _file_counts(
    path: Path, gold: tuple[Example, ...], scorer: str, metrics: Sequence[str]
) -> np.ndarray:
    predicted = align(gold, read_predictions(path), path)
    counts = count_texts([example.pairs for example in gold], predicted, scorer)
    return counts[:, [METRICS.index(metric) for metric in metrics]]


def _system(
    path: Path, row: ModelRow | None, bootstrap: stats.BootstrapScores, metrics: Sequence[str]
) -> System:
    model, profile = (row.name, row.records[0].profile) if row else (None, None)
    f1 = [None if np.isnan(mean) else mean for mean in bootstrap.mean.tolist()]
    by_metric = dict(zip(metrics, f1, strict=True))
    return System(str(path), model, profile, len(bootstrap.by_seed), by_metric)


def _profile_differences(profiles: Sequence[dict[str, Any]]) -> dict[str, tuple[Any, Any]]:
    """A prediction file and an imported row have no profile to compare."""
    if len(profiles) < 2 or not all(profiles):
        return {}
    a, b = profiles
    return {key: (a.get(key), b.get(key)) for key in a | b if a.get(key) != b.get(key)}
