"""A dataset and all that is wrong with it."""

from dataclasses import dataclass
from pathlib import Path

from ece_bench.data import own
from ece_bench.data.dataset import Dataset
from ece_bench.data.load import existing_path, is_built_in, load_dataset
from ece_bench.data.problems import Problem


@dataclass(frozen=True)
class Audit:
    # Made of the records that could be read; None if they leave a split empty.
    dataset: Dataset | None
    problems: list[Problem]

    @property
    def errors(self) -> int:
        return sum(problem.fatal for problem in self.problems)


def audit_dataset(name_or_path: str | Path, split_seed: int = 0) -> Audit:
    """Where `load_dataset` stops at the first error, this finds every one."""
    if is_built_in(name_or_path):
        return Audit(load_dataset(name_or_path), [])
    return Audit(*own.examine(existing_path(name_or_path), split_seed))
