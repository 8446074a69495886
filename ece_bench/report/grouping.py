"""Sorts stored cells into groups, and refuses those that must not share a row or a table."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from ece_bench.errors import InputError
from ece_bench.report.results import Group, Row, in_table_order
from ece_bench.results.identity import data_differences, row_differences
from ece_bench.results.reading import StoredCell, read_cells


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
        rows = in_table_order(_row(name, row_cells) for name, row_cells in by_model.items())
        group = Group("", experiment, folder, found[0].record.data, profile, "dev", rows)
        groups.append(replace(group, notes=tuple(_profile_notes(rows))))
    return _named(groups)


def _row(name: str, cells: list[StoredCell]) -> Row:
    cells.sort(key=lambda cell: cell.record.seed)
    for index, cell in enumerate(cells[1:]):
        both = f"{cells[index].path} and {cell.path}"
        if cell.record.seed == cells[index].record.seed:
            raise InputError(f"{both} are both seed {cell.record.seed} of {name}. Move one away.")
    for first, second in pairwise(cells):
        if changes := row_differences(first.record, second.record):
            raise InputError(
                f"{first.path} and {second.path} cannot be averaged: {'; '.join(changes)}. "
                "Rerun the experiment with --replace, or move one away."
            )
    return Row(name, tuple(cells))


def _refuse_different_data(cells: Sequence[StoredCell]) -> None:
    for cell in cells:
        if changes := data_differences(cells[0].record.data, cell.record.data):
            raise InputError(
                f"{cells[0].path} and {cell.path} were run on different versions of "
                f"{cell.record.data.name} ({'; '.join(changes)}), so they cannot share a "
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
