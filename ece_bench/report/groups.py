"""Sorting stored cells into groups, each of which supplies the rows of one set of tables."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from ece_bench.errors import InputError
from ece_bench.metrics import METRICS, main_first
from ece_bench.report import paper
from ece_bench.report.model_row import ModelRow
from ece_bench.report.recipes import origin_notes
from ece_bench.results.identity import data_differences, row_differences
from ece_bench.results.reading import StoredCell, read_current_cells
from ece_bench.results.record import DataRecord

_RERUN_ADVICE = "Rerun the experiment with --replace, or move one away."


@dataclass(frozen=True)
class Group:
    """The rows of one experiment folder, dataset and profile, as scored on one split."""

    # Unique within a report, and safe as a file name.
    name: str
    experiment: str
    folder: Path
    data: DataRecord
    profile: str
    split: str
    rows: tuple[ModelRow, ...]
    notes: tuple[str, ...] = ()

    @cached_property
    def finished_rows(self) -> list[ModelRow]:
        """The rows that have at least one cell."""
        return [row for row in self.rows if row.cells]

    @property
    def dataset(self) -> str:
        """The dataset's name, as tables show it."""
        return dataset_label(self.data.name, self.data.synthetic)

    @property
    def is_paper_corpus(self) -> bool:
        """Whether the data is ECE-CCKS or a variant of it, whose tables follow Cui et al.'s."""
        return self.data.base_name == paper.DATASET

    @property
    def metrics(self) -> tuple[str, ...]:
        """Every metric, in the order of this group's tables."""
        return metric_order(self.data.base_name, self.data.main_metric)

    @property
    def scorers(self) -> list[str]:
        """The scorers that every cell has scores from, `strict` first."""
        names = [set(s) for row in self.rows for r in row.records for s in r.scores.values()]
        return sorted(set.intersection(*names), key=lambda name: (name != "strict", name))

    def on_split(self, split: str) -> "Group":
        """Return this group with only the cells that were scored on `split`."""
        return replace(self, split=split, rows=tuple(row.on_split(split) for row in self.rows))

    def splits(self) -> list[str]:
        """Return the splits to report: test if any cell has it, and dev if any is dev-only."""
        tested = {"test" in record.scores for row in self.rows for record in row.records}
        return [split for split, needed in (("test", True), ("dev", False)) if needed in tested]

    def with_models(self, names: Iterable[str]) -> "Group":
        """Return this group with an empty row for each of `names` that it lacks."""
        rows = {name: ModelRow(name) for name in names} | {row.name: row for row in self.rows}
        return replace(self, rows=_in_table_order(rows.values()))

    def metadata(self, scorer: str) -> dict[str, str]:
        """Return what a caption says about the origin of this group's numbers."""
        seeds = [len(row.cells) for row in self.finished_rows]
        fewest, most = min(seeds), max(seeds)
        metadata = {
            "experiment": self.experiment,
            "dataset": self.dataset,
            "profile": self.profile,
            "split": self.split,
            "scorer": scorer,
            "seeds": str(most) if fewest == most else f"between {fewest} and {most}",
        }
        return {key: value for key, value in metadata.items() if value}


def metric_order(dataset: str, main: str) -> tuple[str, ...]:
    """Return every metric, with the main one first. ECE-CCKS keeps the order of Cui et al."""
    return METRICS if dataset == paper.DATASET else tuple(dict.fromkeys([main, *main_first(main)]))


def dataset_label(name: str, synthetic: bool) -> str:
    """Return a dataset's name for display, marked if the data is synthetic."""
    return f"{name} (synthetic)" if synthetic else name


def file_name(words: str) -> str:
    """Return `words` in a form that is safe as a file name, a LaTeX label and an HTML id."""
    return "-".join(re.findall(r"[a-z0-9]+", words.lower()))[:120] or "results"


def read_groups(folder: Path) -> list[Group]:
    """Read and group every cell under `folder`."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder. `ece-bench run` makes one.")
    return group_cells(read_current_cells(folder))


def experiment_folder(cell: StoredCell) -> Path:
    """Return the absolute path of the folder that holds a cell's profile, model and seed."""
    return Path(os.path.abspath(cell.path / "../../.."))  # noqa: PTH100 (keeps symlinks)


def group_cells(cells: Iterable[StoredCell]) -> list[Group]:
    """Group cells by experiment folder, dataset and profile.

    The groups hold every cell until `on_split` picks a split. Raises InputError if the cells of a
    row cannot be averaged, or the cells of a group were run on different data.
    """
    members = defaultdict(list)
    for cell in cells:
        record = cell.record
        folder = experiment_folder(cell)
        members[folder, record.experiment, record.data.name, record.profile].append(cell)
    groups = []
    for (folder, experiment, _, profile), found in sorted(members.items()):
        _check_same_data(found)
        by_model = defaultdict(list)
        for cell in found:
            by_model[cell.record.model].append(cell)
        rows = _in_table_order(checked_row(name, seeds) for name, seeds in by_model.items())
        notes = tuple(origin_notes(rows))
        groups.append(
            Group("", experiment, folder, found[0].record.data, profile, "dev", rows, notes)
        )
    return _with_unique_names(groups)


def checked_row(name: str, cells: list[StoredCell]) -> ModelRow:
    """Return the cells as a row, or raise InputError if they cannot be averaged."""
    cells = sorted(cells, key=lambda cell: cell.record.seed)
    for first, second in pairwise(cells):
        both = f"{first.path} and {second.path}"
        if first.record.seed == second.record.seed:
            raise InputError(f"{both} are both seed {first.record.seed} of {name}. Move one away.")
        if changes := row_differences(first.record, second.record):
            raise InputError(f"{both} cannot be averaged: {'; '.join(changes)}. {_RERUN_ADVICE}")
    return ModelRow(name, tuple(cells))


def _check_same_data(cells: Sequence[StoredCell]) -> None:
    data = cells[0].record.data
    for cell in cells:
        if changes := data_differences(data, cell.record.data):
            same_examples = data.checksum == cell.record.data.checksum
            cause = "; ".join(changes) if same_examples else "the checksums differ"
            raise InputError(
                f"{cells[0].path} and {cell.path} were run on different versions of "
                f"{data.name} ({cause}), so they cannot share a table. {_RERUN_ADVICE}"
            )


def _in_table_order(rows: Iterable[ModelRow]) -> tuple[ModelRow, ...]:
    """Sort the paper's rows first, in its order, and then the others by name."""
    rank = {name: index for index, name in enumerate(paper.row_names())}
    return tuple(sorted(rows, key=lambda r: (rank[r.name] if r.in_paper else len(rank), r.name)))


def _with_unique_names(groups: list[Group]) -> list[Group]:
    """Name each group `folder-profile`, adding parent folders and the dataset if ambiguous."""
    taken: Counter[str] = Counter()
    named = []
    for group in groups:
        same_name = [other for other in groups if other.folder.name == group.folder.name]
        root = os.path.commonpath([other.folder.parent for other in same_name])
        folder = group.folder.relative_to(root).as_posix()
        several_datasets = any(other.data.name != group.data.name for other in same_name)
        words = f"{folder} {group.data.name if several_datasets else ''} {group.profile}"
        name = file_name(words)
        taken[name] += 1
        name += f".{taken[name]}" if taken[name] > 1 else ""
        notes = [f"From the folder {folder}."] if "/" in folder else []
        named.append(replace(group, name=name, notes=(*notes, *group.notes)))
    return named
