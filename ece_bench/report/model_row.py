"""One row of a table: a model's cells over all seeds, and their scores."""

from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np

from ece_bench.config.overrides import dotted_items
from ece_bench.metrics import METRICS, precision_recall_f1
from ece_bench.report import paper
from ece_bench.results.reading import StoredCell
from ece_bench.results.record import RunRecord

# Indices into the last two axes of a score array, [..., metrics, (precision, recall, F1)].
ECE = METRICS.index("ece")
F1 = 2


@dataclass(frozen=True)
class ModelRow:
    """One model's cells, in seed order. A model that was not run has no cells."""

    name: str
    cells: tuple[StoredCell, ...] = ()

    @property
    def records(self) -> list[RunRecord]:
        """Each cell's `run.json`."""
        return [cell.record for cell in self.cells]

    @property
    def adapter(self) -> str:
        """The name of the model's adapter, or the row's name if it was not run."""
        return self.records[0].config.adapter if self.cells else self.name

    @property
    def label(self) -> str:
        """The name that tables and figures show."""
        members = self.records[0].training.members if self.cells else 1
        return paper.model_label(self.name, self.adapter, members)

    @property
    def in_paper(self) -> bool:
        """Whether the paper has this row. A user's class with the same name does not count."""
        has_paper_adapter = not self.cells or self.adapter in paper.main_models()
        return has_paper_adapter and self.name in paper.row_names()

    @property
    def profile(self) -> dict[str, Any]:
        """The profile that the model was trained with, by dotted key."""
        return dict(dotted_items(self.records[0].config.profile))

    @property
    def training_minutes(self) -> float:
        """The mean training time over seeds, in core-minutes."""
        return fmean(record.timings.fit_core_seconds for record in self.records) / 60

    def on_split(self, split: str) -> "ModelRow":
        """Return this row with only the cells that were scored on `split`."""
        return ModelRow(self.name, tuple(c for c in self.cells if split in c.record.scores))

    def totals(self, split: str, scorer: str) -> np.ndarray:
        """Return the counts summed over texts, of shape [seeds, metrics, (tp, fp, fn)]."""
        by_seed = [record.scores[split][scorer] for record in self.records]
        return np.array([[[s[m][k] for k in ("tp", "fp", "fn")] for m in METRICS] for s in by_seed])

    def scores(self, split: str, scorer: str) -> np.ndarray:
        """Return the scores, of shape [seeds, metrics, (precision, recall, F1)]."""
        return precision_recall_f1(self.totals(split, scorer))
