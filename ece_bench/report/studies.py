"""Gathering the groups that differ in one `data.*` key into a study."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ece_bench.data.variants import DataVariant
from ece_bench.report.groups import Group, file_name
from ece_bench.report.model_row import ModelRow
from ece_bench.results.identity import row_differences


@dataclass(frozen=True)
class Study:
    """One experiment and profile on several variants of a dataset, scored on one split."""

    key: str
    # By the value of `key`, in rising order.
    groups: dict[Any, Group]
    scorer: str
    # Unique within a report, and safe as a file name.
    name: str

    @property
    def kind(self) -> str:
        """The end of the names of the study's files."""
        return "splits" if self.key == "split_seed" else "train-fractions"

    @property
    def variable(self) -> str:
        """What is varied, as a heading."""
        return "Split" if self.key == "split_seed" else "Share of train"

    @property
    def value_labels(self) -> list[str]:
        """A heading for each group."""
        if self.key == "split_seed":
            return ["original" if seed is None else f"seed {seed}" for seed in self.groups]
        return [f"{100 * share:g}%" for share in self.groups]

    @property
    def whole(self) -> Group:
        """A group with the study's name and dataset, and one row for each model."""
        first = next(iter(self.groups.values()))
        rest = first.data.variant.model_copy(update={self.key: getattr(DataVariant(), self.key)})
        data = first.data.model_copy(update={"name": first.data.base_name + rest.suffix})
        rows = {row.name: row for group in self.groups.values() for row in group.finished_rows}
        return replace(first, name=self.name, data=data, rows=tuple(rows.values()))

    def rows(self, model: str) -> dict[Any, ModelRow]:
        """Return a model's row for each value at which it was run."""
        return {v: r for v, g in self.groups.items() for r in g.finished_rows if r.name == model}

    def f1(self, model: str) -> dict[Any, np.ndarray]:
        """Return a model's F1 on the main metric by seed, for each value at which it was run."""
        scored = self.whole.split, self.scorer, self.whole.data.main_metric
        return {value: row.f1(*scored) for value, row in self.rows(model).items()}

    def differences(self, model: str) -> list[str]:
        """List what else differs between a model's rows, besides their data."""
        first, *others = (row.records[0] for row in self.rows(model).values())
        aligned = (record.model_copy(update={"data": first.data}) for record in others)
        return list(dict.fromkeys(d for record in aligned for d in row_differences(first, record)))


def find_studies(groups: Sequence[Group], scorer: str) -> Iterator[Study]:
    """Yield a study wherever two or more groups differ in one `data.*` key alone."""
    for key in DataVariant.model_fields:
        families: dict[object, dict[Any, Group]] = defaultdict(dict)
        for group in groups:
            others = group.data.variant.model_dump()
            value = others.pop(key)
            shared = group.folder, group.profile, group.data.base_name, *others.values()
            families[shared][value] = group
        for family in (family for family in families.values() if len(family) > 1):
            is_tested = all("test" in group.splits() for group in family.values())
            values = sorted(family, key=lambda value: -1 if value is None else value)
            on_split = {v: family[v].on_split("test" if is_tested else "dev") for v in values}
            has_scorer = all(scorer in group.scorers for group in family.values())
            name = _name_without(key, family[values[0]])
            yield Study(key, on_split, scorer if has_scorer else "strict", name)


def _name_without(key: str, group: Group) -> str:
    """Return a group's name, less the part that gives its value of `key`."""
    part = file_name(f"{key}={getattr(group.data.variant, key)}")
    before, _, after = group.name.rpartition(f"-{part}")
    return before + after if key in group.data.variant.changes else group.name
