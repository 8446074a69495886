"""Stored cells, arranged as tables need them: a row for each model, a group for each table."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ece_bench.config.overrides import dotted_items
from ece_bench.metrics import METRICS, precision_recall_f1
from ece_bench.report import paper
from ece_bench.results.reading import StoredCell
from ece_bench.results.record import DataRecord, RunRecord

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
        return dict(dotted_items(self.records[0].config.profile))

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
        return replace(self, rows=in_table_order({r.name: r for r in (*rows, *self.rows)}.values()))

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


def in_table_order(rows: Iterable[Row]) -> tuple[Row, ...]:
    place = {name: index for index, name in enumerate(paper.row_names())}
    return tuple(sorted(rows, key=lambda r: (place[r.name] if r.in_paper else len(place), r.name)))
