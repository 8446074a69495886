"""Significance tests between two systems, each a results folder or a prediction file."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ece_bench import stats
from ece_bench.data import DATASETS, load_dataset, read_predictions
from ece_bench.errors import InputError, unknown_name
from ece_bench.metrics import PAPER_METRICS, align, count_texts
from ece_bench.metrics.gold import Gold
from ece_bench.report.counts import read_counts
from ece_bench.report.groups import Group, dataset_label, read_groups
from ece_bench.report.model_row import ECE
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


@dataclass(frozen=True)
class System:
    """One side of a comparison, with its mean F1 on each metric."""

    path: str
    # The model and profile are None for a prediction file.
    model: str | None
    profile: str | None
    seeds: int
    f1: dict[str, float]

    def __str__(self) -> str:
        stored = f"{self.model}, profile {self.profile}, seeds: {self.seeds}"
        return f"{self.path} ({stored if self.model else 'one prediction file'})"


@dataclass(frozen=True)
class Comparison:
    """The result of `compare`. `differences` holds A's F1 minus B's, by metric."""

    a: System
    b: System
    dataset: str
    split: str | None
    scorer: str
    texts: int
    differences: dict[str, stats.Difference]

    def as_dict(self) -> dict[str, Any]:
        """Return the comparison as JSON-serialisable values."""
        return asdict(self)

    def table(self) -> Table:
        """Return the comparison as a table."""
        rows = [
            [
                Entry(metric.upper()),
                number(self.a.f1[metric]),
                number(self.b.f1[metric]),
                *difference_entries(test),
                p_entry(test.bootstrap_p),
                wilcoxon_entry(test.wilcoxon_p, test.common_seeds),
            ]
            for metric, test in self.differences.items()
        ]
        notes = [f"A is {self.a}.", f"B is {self.b}."]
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
            [Section("", rows)],
            {key: value for key, value in metadata.items() if value} | {"texts": str(self.texts)},
            notes,
        )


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
    if data and dataset is not None:
        checksums.add(load_dataset(dataset).checksum)
    if len(checksums) > 1:
        raise InputError(f"{a} and {b} cannot be compared: the checksums of their data differ.")
    loaded = Gold.load(dataset, split, gold_file, scorer) if has_file or gold_file else None
    gold = loaded.examples if loaded else ()

    systems = [
        _stored_counts(path, stored[path], scorer, gold)
        if path in stored
        # A file has no seed. A distinct negative one keeps Wilcoxon's test from pairing it.
        else {-1 - side: _file_counts(path, gold, scorer)}
        for side, path in enumerate(paths)
    ]
    bootstrap = stats.multi_bootstrap(systems)
    first, second = map(_system, paths, map(stored.get, paths), bootstrap)
    gold_name = dataset_label(loaded.name, loaded.synthetic) if loaded else ""
    return Comparison(
        first,
        second,
        dataset_label(data[0].name, data[0].synthetic) if data else gold_name,
        None if gold_file and not data else split or "test",
        scorer,
        len(next(iter(systems[0].values()))),
        stats.differences(*bootstrap),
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


def _stored_counts(
    folder: Path, group: Group, scorer: str, gold: tuple[Example, ...]
) -> dict[int, np.ndarray]:
    """Return a folder's per-text counts by seed, in the order of `gold` if that is given."""
    counts = read_counts(group.finished_rows[0], group.split, scorer)
    if not gold:
        return counts.by_seed
    position = {id: index for index, id in enumerate(counts.ids)}
    if position.keys() == {example.id for example in gold}:
        order = [position[example.id] for example in gold]
        by_seed = {seed: each[order] for seed, each in counts.by_seed.items()}
        # If the labels are the same, each text's tp + fn is its number of gold items.
        tp, _, fn = next(iter(by_seed.values()))[:, ECE].T
        no_predictions = count_texts([example.pairs for example in gold], [()] * len(gold), scorer)
        if (tp + fn == no_predictions[:, ECE, 2]).all():
            return by_seed
    raise InputError(f"{folder} was scored on other texts or labels than this gold.")


def _file_counts(path: Path, gold: tuple[Example, ...], scorer: str) -> np.ndarray:
    predicted = align(gold, read_predictions(path), path)
    return count_texts([example.pairs for example in gold], predicted, scorer)


def _system(path: Path, group: Group | None, bootstrap: stats.BootstrapScores) -> System:
    model, profile = (group.finished_rows[0].name, group.profile) if group else (None, None)
    f1 = dict(zip(PAPER_METRICS, bootstrap.mean.tolist(), strict=True))
    return System(str(path), model, profile, len(bootstrap.by_seed), f1)
