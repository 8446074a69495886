"""Finding the rows that a user names, in their own results or in the reference results."""

import logging
import os
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

from ece_bench.data import Dataset, load_dataset
from ece_bench.errors import InputError, unknown_name
from ece_bench.helpers.escaping import printable
from ece_bench.report import paper
from ece_bench.report.groups import checked_row, experiment_folder
from ece_bench.report.model_row import ModelRow
from ece_bench.results.identity import data_differences
from ece_bench.results.reading import StoredCell, read_current_cells
from ece_bench.results.record import DataRecord
from ece_bench.results.reference import is_reference, reference_folder

# The first part of the full name of every row of the reference results.
REFERENCE = "reference"
# Among reference rows of one name, those with these qualifiers are preferred, in this order.
_PREFERRED = (paper.MAIN.experiment, "compact")

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class StoredRow:
    """One model's cells in one folder, and the qualifiers that tell it from its namesakes."""

    # The folders down to the experiment's, and then the profile.
    qualifiers: tuple[str, ...]
    model: str
    cells: tuple[StoredCell, ...]
    is_reference: bool

    @property
    def full_name(self) -> str:
        """The name with all its qualifiers, such as `table1/compact/dualcor`."""
        return "/".join([*self.qualifiers, self.model])

    @property
    def data(self) -> DataRecord:
        """The dataset that the row was made from."""
        return self.cells[0].record.data

    @property
    def is_tested(self) -> bool:
        """Whether any cell has test scores."""
        return any("test" in cell.record.scores for cell in self.cells)

    def answers_to(self, name: str) -> bool:
        """Whether `name` is the model's name, after any of the qualifiers in their order."""
        remaining, point = iter(self.qualifiers), self.cells[0].record.grid
        # A model's name may itself hold a slash.
        while name != self.model and not (point and point.answers_to(name)):
            qualifier, slash, name = name.partition("/")
            if not slash or qualifier not in remaining:
                return False
        return True


def stored_rows(folder: Path | None) -> list[StoredRow]:
    """List the rows under `folder`, and then those of the reference results."""
    if folder is not None and not folder.is_dir():
        raise InputError(f"{folder}: no such folder. `ece-bench run` makes one.")
    reference = reference_folder()
    is_own = folder is not None and folder.resolve() != reference.resolve()
    own = _rows_under(folder, is_reference(folder), False) if folder and is_own else []
    return [*own, *_rows_under(reference, True, True)]


def split_rows(listed: str, stored: Sequence[StoredRow]) -> list[str]:
    """Split `a,b,c=Label` at commas, except in a row's name, in brackets or after a backslash."""
    parts = [part.replace("\\,", ",") for part in re.split(r"(?<!\\),", listed)]
    rows = []
    while parts:
        runs = [",".join(parts[:end]) for end in range(1, len(parts) + 1)]
        names = [_known_name(run, stored) for run in runs]
        name = max(names, key=len)
        # The run that first holds the whole name, or a later one that closes the label's brackets.
        first = names.index(name)
        closed = (n for n in range(first, len(runs)) if _is_closed(runs[n].replace(name, "", 1)))
        last = next(closed, first)
        rows.append(runs[last].strip())
        del parts[: last + 1]
    return list(filter(None, rows))


def select_rows(
    requests: Sequence[str], stored: Sequence[StoredRow], dataset: str | Path | None = None
) -> list[ModelRow]:
    """Return the test cells of each `name` or `name=Label`, all made from the same data."""
    wanted = [_name_and_label(request, stored) for request in requests]
    matches = {name: [row for row in stored if row.answers_to(name)] for name, _ in wanted}
    loaded = None if dataset is None else _own_dataset(dataset, stored)
    dataset = loaded.name if loaded else str(dataset or _only_dataset(matches))
    candidates = {name: _candidates(name, found, dataset) for name, found in matches.items()}
    rows = []
    for name, label in wanted:
        found = _only_row(name, candidates)
        if not found.is_reference and any(
            row.is_reference and row.data.name == dataset for row in matches[name]
        ):
            logger.warning(
                "%s is your own row. The reference results' is %s/%s.",
                *map(printable, (name, REFERENCE, name)),
            )
        row = checked_row(found.model, list(found.cells)).on_split("test")
        rows.append(replace(row.with_dataset(loaded), name=name, chosen_label=label))
    # Older rows come first, since a difference is worded as "was ..., is now ...".
    for first, second in combinations(sorted(rows, key=lambda r: r.records[0].format_version), 2):
        both = f"{first.name} and {second.name}"
        if first.cells[0].path == second.cells[0].path:
            raise InputError(f"{both} are the same row. Name it once.")
        if changes := data_differences(first.records[0].data, second.records[0].data):
            raise InputError(
                f"{both} were run on different versions of {dataset} ({'; '.join(changes)}), "
                "so they cannot share a table. Run the older one again."
            )
    labels = [row.label for row in rows]
    return [
        replace(row, chosen_label=f"{row.label} ({row.name})")
        if labels.count(row.label) > 1
        else row
        for row in rows
    ]


def _rows_under(folder: Path, holds_reference: bool, is_installed: bool) -> list[StoredRow]:
    root = Path(os.path.abspath(folder))  # noqa: PTH100 (keeps symlinks)
    members = defaultdict(list)
    for cell in read_current_cells(folder):
        record, parent = cell.record, experiment_folder(cell)
        folders = parent.relative_to(root).parts if root in parent.parents else (parent.name,)
        qualifiers = (*[REFERENCE] * is_installed, *folders, record.profile)
        members[qualifiers, record.model, record.data.name].append(cell)
    return [
        StoredRow(qualifiers, model, tuple(cells), holds_reference)
        for (qualifiers, model, _), cells in members.items()
    ]


def _is_closed(text: str) -> bool:
    return sum(map(text.count, "([")) <= sum(map(text.count, ")]"))


def _known_name(request: str, stored: Sequence[StoredRow]) -> str:
    """Return the longest start of `name=Label` that names a row: either part may hold a `=`."""
    parts = request.split("=")
    names = ("=".join(parts[:end]).strip() for end in range(len(parts), 0, -1))
    return next((name for name in names if any(row.answers_to(name) for row in stored)), "")


def _name_and_label(request: str, stored: Sequence[StoredRow]) -> tuple[str, str]:
    if name := _known_name(request, stored):
        return name, request.strip().removeprefix(name).strip().removeprefix("=").strip()
    name = re.split(r"=(?![^(]*\))", request)[0].strip()
    raise unknown_name("row", name, {row.full_name if "/" in name else row.model for row in stored})


def _own_dataset(dataset: str | Path, stored: Sequence[StoredRow]) -> Dataset | None:
    """Load a dataset that is given by its path. One that results have by name needs no loading."""
    names = {row.data.name for row in stored}
    if str(dataset) not in names and not Path(dataset).exists():
        raise unknown_name("dataset for these results", str(dataset), names)
    return None if str(dataset) in names else load_dataset(dataset)


def _only_dataset(matches: dict[str, list[StoredRow]]) -> str:
    """Return the dataset that has every row: that of the user's own rows, or else ECE-CCKS."""
    datasets = {name: {row.data.name for row in rows} for name, rows in matches.items()}
    common = set.intersection(*datasets.values())
    if not common:
        places = [f"{name} on {', '.join(sorted(found))}" for name, found in datasets.items()]
        raise InputError(f"These rows have no dataset in common: {'; '.join(places)}.")
    rows = [row for found in matches.values() for row in found if _is_in_folder(row)]
    choices = common & {row.data.name for row in rows} or common
    if paper.DATASET in choices and all(r.is_reference for r in rows if r.data.name in choices):
        return paper.DATASET
    # A dataset comes before its own variants.
    variants = {r.data.name for r in rows if r.data.variant.changes and r.data.base_name in choices}
    if len(choices := choices - variants) > 1:
        raise InputError(f"Choose the dataset with --dataset: {', '.join(sorted(choices))}.")
    return choices.pop()


def _candidates(name: str, matches: Sequence[StoredRow], dataset: str) -> list[StoredRow]:
    """Return the tested rows that `name` may mean: the folder's, or else the reference ones."""
    rows = [row for row in matches if row.data.name == dataset]
    if not rows:
        others = ", ".join(sorted({row.data.name for row in matches}))
        raise InputError(f"{name} has no results on {dataset}, only on {others}.")
    in_folder = [row for row in rows if _is_in_folder(row)]
    tested = [row for row in in_folder or rows if row.is_tested]
    if not tested:
        has_reference = in_folder and len(in_folder) < len(rows)
        instead = f", or name {REFERENCE}/{name}" if has_reference else ""
        raise InputError(f"{name} has only dev scores. Run it without --dev-only{instead}.")
    return [row for row in tested if row.full_name == name] or tested


def _only_row(name: str, candidates: Mapping[str, Sequence[StoredRow]]) -> StoredRow:
    tested = candidates[name]
    if all(row.is_reference for row in tested):
        # A user's rows are set beside those of their profile.
        own = {rows[0].qualifiers[-1] for rows in candidates.values() if not rows[0].is_reference}
        tested = [row for row in tested if own == {row.qualifiers[-1]}] or tested
        # An ablation is set beside the full model of its own experiment.
        others = [rows for key, rows in candidates.items() if key != name and rows[0].is_reference]
        tested = [row for row in tested if all(_has_sibling(row, o) for o in others)] or tested
        for qualifier in _PREFERRED:
            tested = [row for row in tested if qualifier in row.qualifiers] or tested
    if len(tested) > 1:
        choices = "; ".join(row.full_name for row in tested)
        raise InputError(f"Several rows are named {name}. Choose one: {choices}.")
    return tested[0]


def _has_sibling(row: StoredRow, others: Sequence[StoredRow]) -> bool:
    """Whether `others` holds another row of the same experiment and profile."""
    return any(other is not row and other.qualifiers == row.qualifiers for other in others)


def _is_in_folder(row: StoredRow) -> bool:
    return not (row.is_reference and row.qualifiers[0] == REFERENCE)
