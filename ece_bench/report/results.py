"""Stored cells, arranged as tables need them: a row for each model, a group for each table."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ece_bench.errors import InputError
from ece_bench.metrics import METRICS, precision_recall_f1
from ece_bench.report import paper
from ece_bench.runner.record import DataRecord, RunRecord
from ece_bench.runner.store import StoredCell, read_cells

OWN_MODEL = "pair-first"


def marked(name: str, adapter: str, members: int = 1) -> str:
    """A model's name, with what a reader must know before comparing it with the paper's."""
    marks = ["this project's own"] if adapter == OWN_MODEL else []
    marks += [f"ensemble of {members}"] if members > 1 else []
    return f"{name} ({', '.join(marks)})" if marks else name


@dataclass(frozen=True)
class Row:
    """One model's cells, in seed order. It has none if it was not run."""

    name: str
    cells: tuple[StoredCell, ...] = ()

    @property
    def records(self) -> list[RunRecord]:
        return [cell.record for cell in self.cells]

    @property
    def adapter(self) -> str:
        return self.records[0].config.adapter if self.cells else self.name

    @property
    def label(self) -> str:
        members = self.records[0].training.members if self.cells else 1
        return marked(self.name, self.adapter, members)

    @property
    def in_paper(self) -> bool:
        # A user's own class does not become the paper's model by taking its name.
        ours = not self.cells or self.adapter in paper.main_models()
        return ours and self.name in paper.row_names()

    @property
    def profile(self) -> dict[str, Any]:
        return dict(_dotted(self.records[0].config.profile))

    def on(self, split: str) -> "Row":
        return Row(self.name, tuple(c for c in self.cells if split in c.record.scores))

    def totals(self, split: str, scorer: str) -> np.ndarray:
        """[seeds, metrics, (tp, fp, fn)]"""
        by_seed = [record.scores[split][scorer] for record in self.records]
        return np.array([[[s[m][k] for k in ("tp", "fp", "fn")] for m in METRICS] for s in by_seed])

    def scores(self, split: str, scorer: str) -> np.ndarray:
        """[seeds, metrics, (precision, recall, F1)]"""
        return precision_recall_f1(self.totals(split, scorer))


@dataclass(frozen=True)
class Group:
    """The rows of one experiment folder, dataset and profile, as scored on one split."""

    # Safe as a file name, and different for each group.
    name: str
    experiment: str
    folder: Path
    data: DataRecord
    profile: str
    split: str
    rows: tuple[Row, ...]
    notes: tuple[str, ...] = ()

    @cached_property
    def run(self) -> list[Row]:
        return [row for row in self.rows if row.cells]

    @property
    def scorers(self) -> list[str]:
        """Those that every cell has, `strict` first."""
        names = [set(r.scores[self.split]) for row in self.run for r in row.records]
        return sorted(set.intersection(*names), key=lambda name: (name != "strict", name))

    def row(self, name: str) -> Row:
        return next((row for row in self.rows if row.name == name), Row(name))

    def on(self, split: str) -> "Group":
        return replace(self, split=split, rows=tuple(row.on(split) for row in self.rows))

    def splits(self) -> list[str]:
        """Test if any cell was scored on it, and dev if any was not."""
        tested = {"test" in record.scores for row in self.run for record in row.records}
        return [split for split, needed in (("test", True), ("dev", False)) if needed in tested]

    def with_rows(self, rows: Iterable[Row]) -> "Group":
        """This group with those of `rows` that it lacks."""
        return replace(self, rows=_in_order({r.name: r for r in (*rows, *self.rows)}.values()))

    def facts(self, scorer: str) -> dict[str, str]:
        fewest, *_, most = sorted([len(row.cells) for row in self.run] * 2)
        return {
            "experiment": self.experiment,
            "dataset": dataset_label(self.data.name, self.data.synthetic),
            "profile": self.profile,
            "split": self.split,
            "scorer": scorer,
            "seeds": str(most) if fewest == most else f"between {fewest} and {most}",
        }


def dataset_label(name: str, synthetic: bool) -> str:
    return f"{name} (synthetic)" if synthetic else name


def group_cells(cells: Iterable[StoredCell]) -> list[Group]:
    """Groups with all their cells, on dev. Refuses cells that must not share a row or a table."""
    members = defaultdict(list)
    for cell in cells:
        record = cell.record
        folder = Path(os.path.abspath(cell.path / "../../.."))  # noqa: PTH100 (keeps links)
        members[folder, record.experiment, record.data.name, record.profile].append(cell)
    groups = []
    for (folder, experiment, _, profile), found in sorted(members.items()):
        _refuse_different_data(found)
        by_model = defaultdict(list)
        for cell in found:
            by_model[cell.record.model].append(cell)
        rows = _in_order(_row(name, row_cells) for name, row_cells in by_model.items())
        group = Group("", experiment, folder, found[0].record.data, profile, "dev", rows)
        groups.append(replace(group, notes=tuple(_profile_notes(rows))))
    return _named(groups)


def _in_order(rows: Iterable[Row]) -> tuple[Row, ...]:
    place = {name: index for index, name in enumerate(paper.row_names())}
    return tuple(sorted(rows, key=lambda r: (place[r.name] if r.in_paper else len(place), r.name)))


def _row(name: str, cells: list[StoredCell]) -> Row:
    cells.sort(key=lambda cell: cell.record.seed)
    configs = [dict(_dotted(cell.record.config.model_dump(exclude={"seed"}))) for cell in cells]
    for index, cell in enumerate(cells[1:]):
        both = f"{cells[index].path} and {cell.path}"
        if cell.record.seed == cells[index].record.seed:
            raise InputError(f"{both} are both seed {cell.record.seed} of {name}. Move one away.")
        if keys := _differing(configs[index : index + 2]):
            raise InputError(
                f"{both} differ in {', '.join(keys)}, so they cannot be averaged. "
                "Rerun the experiment with --replace, or move one away."
            )
    return Row(name, tuple(cells))


def _refuse_different_data(cells: Sequence[StoredCell]) -> None:
    for cell in cells:
        if cell.record.data.checksum != cells[0].record.data.checksum:
            raise InputError(
                f"{cells[0].path} and {cell.path} were run on different versions of "
                f"{cell.record.data.name} (the data checksums differ), so they cannot share a "
                "table. Rerun the experiment with --replace, or move one away."
            )


def _profile_notes(rows: Sequence[Row]) -> Iterator[str]:
    for key in _differing([row.profile for row in rows]):
        models = defaultdict(list)
        for row in rows:
            models[str(row.profile.get(key))].append(row.name)
        values = "; ".join(f"{value} for {', '.join(names)}" for value, names in models.items())
        yield f"The rows differ in {key}: {values}."


def _named(groups: list[Group]) -> list[Group]:
    """Names are `folder-profile`, with parent folders and the dataset where that is ambiguous."""
    taken: Counter[str] = Counter()
    named = []
    for group in groups:
        alike = [other for other in groups if other.folder.name == group.folder.name]
        root = os.path.commonpath([other.folder.parent for other in alike])
        folder = group.folder.relative_to(root).as_posix()
        several_datasets = any(other.data.name != group.data.name for other in alike)
        words = f"{folder} {group.data.name if several_datasets else ''} {group.profile}"
        name = "-".join(re.findall(r"[a-z0-9]+", words.lower()))[:120] or "results"
        taken[name] += 1
        name += f".{taken[name]}" if taken[name] > 1 else ""
        notes = [f"From the folder {folder}."] if "/" in folder else []
        named.append(replace(group, name=name, notes=(*notes, *group.notes)))
    return named


def _dotted(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, Mapping) and value:
            yield from _dotted(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", list(value) if isinstance(value, tuple) else value


def _differing(settings: Sequence[Mapping[str, Any]]) -> list[str]:
    keys = sorted({key for each in settings for key in each})
    absent = object()
    return [
        key
        for key in keys
        if any(each.get(key, absent) != settings[0].get(key, absent) for each in settings)
    ]


def read_groups(folder: Path) -> list[Group]:
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder. `ece-bench run` makes one.")
    return group_cells(read_cells(folder))
