"""One cell to be made (a model and a seed), and whether the results folder already holds it."""

import hashlib
import shutil
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from ece_bench.adapter import Context
from ece_bench.checkpoint import CHECKPOINT_FOLDER, check_sizes
from ece_bench.config.profile import Profile
from ece_bench.data import Dataset
from ece_bench.data.variants import DataVariant
from ece_bench.errors import InputError
from ece_bench.helpers.environment import cache_dir
from ece_bench.helpers.redaction import secrets_in
from ece_bench.registry import load_model
from ece_bench.results.identity import differences
from ece_bench.results.reading import DamagedCell, read_cell
from ece_bench.results.record import CellConfig, DataRecord, GridPoint, RunRecord
from ece_bench.results.siblings import hidden_sibling, redo_mark
from ece_bench.schema import Example


@dataclass(frozen=True)
class Cell:
    """All that a worker needs to train one model with one seed."""

    path: Path
    experiment: str
    model: str
    # These say what to load, so they may hold paths and secrets.
    adapter: str
    settings: dict[str, Any] = field(repr=False)
    profile: Profile
    dataset: str | Dataset = field(repr=False)
    variant: DataVariant
    grid: GridPoint | None
    # These are the cell's identity. `data` is None when the corpus is not at hand.
    config: CellConfig
    data: DataRecord | None
    dev_only: bool = False
    # Whether to train over a stored cell that is out of date.
    replace: bool = False

    @property
    def label(self) -> str:
        """The cell's name in logs."""
        return f"{self.model}{self.variant.suffix} seed {self.config.seed}"

    @property
    def splits(self) -> tuple[str, ...]:
        """The splits to predict. A grid's rows are ranked on dev, so they always need it."""
        if self.dev_only:
            return ("dev",)
        return ("dev", "test") if self.grid or load_model(self.adapter).uses_dev else ("test",)

    @property
    def work_dir(self) -> Path:
        """Named after the cell's identity, so that no other training is ever resumed."""
        data = self.data.model_dump_json(exclude={"variant"}) if self.data else ""
        key = self.config.model_dump_json() + data
        return hidden_sibling(self.path, f"work-{hashlib.sha256(key.encode()).hexdigest()[:16]}")

    @property
    def trained_model(self) -> Path:
        """Where the checkpoint waits between training and publishing."""
        return self.work_dir / ".trained"

    @property
    def failure_log(self) -> Path:
        """The cause and traceback of the last failure."""
        return hidden_sibling(self.path, "failed.log")

    def with_seed(self, seed: int) -> Self:
        """Return the cell of the same row with another seed."""
        config = self.config.model_copy(update={"seed": seed})
        return replace(self, path=self.path.with_name(f"seed-{seed}"), config=config)

    def context(self, dataset: Dataset, **fields: Any) -> Context:
        """Return the model's context on `dataset`, with any other `fields` of `Context`."""
        return Context(
            dataset.labels,
            dataset.language,
            self.profile,
            self.config.seed,
            cache_dir=cache_dir(),
            main_metric=dataset.main_metric,
            **fields,
        )

    def examples(self, dataset: Dataset, split: str) -> list[Example]:
        """Return a split of `dataset` as the model reads it."""
        return dataset.as_read(split, first_segment=self.profile.first_segment)

    def secrets(self) -> list[str]:
        """List the values of the model's secret settings."""
        return list(secrets_in(load_model(self.adapter).configure(self.settings).model_dump()))

    def differences(self, record: RunRecord) -> list[str]:
        """List how a stored cell differs from this one."""
        renamed = [f"it is stored as {record.model}"] if record.model != self.model else []
        return renamed + differences(record, load_model(self.adapter), self.config, self.data)

    def unfinished_work(self) -> list[Path]:
        """List the work folders of all attempts at this cell, whatever their identity."""
        return list(self.path.parent.glob(hidden_sibling(self.path, "work-*").name))

    def discard_unfinished_work(self) -> None:
        """Delete the training state of every attempt at this cell. Hold the cell's lock."""
        for work_dir in self.unfinished_work():
            shutil.rmtree(work_dir, ignore_errors=True)


class Status(NamedTuple):
    """A cell's state. A pending cell is run; an out-of-date one needs `--replace`."""

    state: Literal["done", "pending", "out of date"]
    reason: str = ""


def cell_status(cell: Cell) -> Status:
    """Compare `cell` with what is stored in its place."""
    if not cell.path.is_dir():
        return Status("pending", "failed last time" if cell.failure_log.exists() else "")
    try:
        stored = read_cell(cell.path)
        if changes := cell.differences(stored.record):
            return Status("out of date", "; ".join(changes))
        stored.check_files()
    except DamagedCell as error:
        return Status("pending", str(error))
    try:
        if (cell.path / CHECKPOINT_FOLDER).is_dir():
            check_sizes(cell.path / CHECKPOINT_FOLDER)
    except InputError as error:
        return Status("pending", str(error))
    if redo_mark(cell.path).exists():
        return Status("pending", "--force did not finish")
    if not stored.record.scores.keys() >= set(cell.splits):
        return Status("pending", f"scored on {' and '.join(stored.record.scores)} only")
    return Status("done")
