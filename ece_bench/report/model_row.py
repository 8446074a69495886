"""One row of a table: a model's cells over all seeds, and their scores."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

import numpy as np

from ece_bench.config.overrides import dotted_items
from ece_bench.data import Dataset
from ece_bench.metrics import PAPER_METRICS
from ece_bench.report import paper
from ece_bench.report.names import ModelName, encoder_name, model_name
from ece_bench.results.reading import StoredCell
from ece_bench.results.record import Declaration, RunRecord, Timings
from ece_bench.stats import known_scores

# An index into the last axis of a score array, [..., (precision, recall, F1)].
F1 = 2
UNKNOWN = "unknown"
_COUNTS = ("tp", "fp", "fn")


def scorer_of(metric: str, scorer: str) -> str:
    """Return the scorer that gives `metric` in a table under `scorer`: only strict has them all."""
    return scorer if metric in PAPER_METRICS else "strict"


@dataclass(frozen=True)
class ModelRow:
    """One model's cells, in seed order. A model that was not run has no cells."""

    # Unique within a table: the model's name, with any qualifiers that the user gave.
    name: str
    cells: tuple[StoredCell, ...] = ()
    chosen_label: str = ""

    @property
    def records(self) -> list[RunRecord]:
        """Each cell's `run.json`."""
        return [cell.record for cell in self.cells]

    @property
    def adapter(self) -> str:
        """The name of the model's adapter, or the row's name if it was not run."""
        return self.records[0].config.adapter if self.cells else self.name

    @property
    def model(self) -> str:
        """The model's plain name."""
        return self.records[0].model if self.cells else self.name

    @property
    def seeds(self) -> list[int]:
        """Each cell's seed."""
        return [record.seed for record in self.records]

    @property
    def proper_name(self) -> ModelName:
        """The model's proper name and source."""
        if self.declaration:
            return ModelName(f"{self.declaration.method} (submitted)")
        if self.cells and (point := self.records[0].grid):
            name = model_name(point.model, self.adapter)
            label = f"{name.label} ({', '.join(point.assignments(short=True))})"
            # The points of a grid share a figure, so each gets a colour of its own.
            return replace(name, label=label, colour="", marker="")
        return model_name(self.model, self.adapter if self.cells else None)

    @property
    def label(self) -> str:
        """The name that tables and figures show."""
        members = self.records[0].training.members if self.cells else 1
        ensemble = f" (ensemble of {members})" if members > 1 else ""
        return self.chosen_label or self.proper_name.label + ensemble

    @property
    def description(self) -> str:
        """What the user said of an imported model."""
        return self.records[0].description.strip() if self.cells else ""

    @property
    def declaration(self) -> Declaration | None:
        """What the authors of a submitted row said of it."""
        return self.records[0].declaration if self.cells else None

    @property
    def in_paper(self) -> bool:
        """Whether Cui et al. have this row. A user's class with the same name does not count."""
        has_paper_adapter = not self.cells or self.adapter in paper.main_models()
        return has_paper_adapter and self.model in paper.row_names()

    @property
    def encoder(self) -> str:
        """The encoder in a few words, such as "BERT-base, frozen"."""
        if self.declaration:
            return self.declaration.encoder
        # A model that brings its own names it, as in "google/flan-t5-small, fine-tuned".
        if own := self.records[0].training.base_model:
            name, comma, use = own.partition(", ")
            return encoder_name(name) + comma + use
        if not self.proper_name.has_encoder:
            return "none"
        if not self.follows_profile:
            return UNKNOWN
        kind, name = self.profile["encoder.kind"], self.profile["encoder.name"]
        if kind == "scratch":
            return "from scratch"
        return f"{encoder_name(name)}, {'frozen' if kind == 'frozen' else 'fine-tuned'}"

    @property
    def profile(self) -> dict[str, Any]:
        """The profile that the model was trained with, by dotted key; empty if imported."""
        return dict(dotted_items(self.records[0].config.profile))

    @property
    def follows_profile(self) -> bool:
        """Whether the profile's encoder and training settings are known to have been used."""
        # The shared training loop records its precision. Any other model may ignore the profile.
        return bool(self.profile) and self.records[0].training.precision is not None

    @property
    def timed_records(self) -> list[RunRecord]:
        """The largest set of timed cells that share their hardware and precision.

        Times from different machines must not be averaged. Imported cells are not timed.
        """
        alike = defaultdict(list)
        for record in self.records:
            if record.timings:
                machine = map(record.hardware.get, ("device", "gpu", "cpu", "threads"))
                alike[*machine, record.training.precision].append(record)
        return max(alike.values(), key=len, default=[])

    @property
    def timings(self) -> list[Timings]:
        """The timings of `timed_records`."""
        return [record.timings for record in self.timed_records if record.timings]

    @property
    def training_minutes(self) -> float | None:
        """The mean training time over seeds, in core-minutes, if it is known."""
        return fmean(t.fit_core_seconds for t in self.timings) / 60 if self.timings else None

    def on_split(self, split: str) -> "ModelRow":
        """Return this row with only the cells that were scored on `split`."""
        return replace(self, cells=tuple(c for c in self.cells if split in c.record.scores))

    def with_dataset(self, dataset: Dataset | None) -> "ModelRow":
        """Return this row with the data that its older cells can be scored again with."""
        return replace(self, cells=tuple(replace(cell, dataset=dataset) for cell in self.cells))

    def scores(self, split: str, scorer: str, metrics: Sequence[str] = PAPER_METRICS) -> np.ndarray:
        """Return the scores, of shape [seeds, metrics, (precision, recall, F1)]; NaN if unknown."""
        found = [[c.score(split, scorer_of(m, scorer), m) for m in metrics] for c in self.cells]
        return known_scores([[[s[k] if s else np.nan for k in _COUNTS] for s in f] for f in found])

    def f1(self, split: str, scorer: str, metric: str) -> np.ndarray:
        """Return one metric's F1 for each seed."""
        return self.scores(split, scorer, [metric])[:, 0, F1]
