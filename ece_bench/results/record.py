"""The files of one cell: `run.json`, and the per-text counts that reports are made from."""

import json
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, StringConstraints, TypeAdapter

from ece_bench.adapter import FitSummary
from ece_bench.data.variants import DataVariant
from ece_bench.settings import Settings

FORMAT_VERSION = 2
RUN_FILE = "run.json"
COUNTS_FILE = "counts.json.gz"
PREDICTIONS_FILE = "test.jsonl.gz"
# The experiment, profile and adapter of a cell that was made from a prediction file.
IMPORTED = "imported"


class CellConfig(BaseModel):
    """The settings and code that a cell was made with."""

    # A registered name, `module:Class`, or `file.py:Class` without the file's folder.
    adapter: str
    # The adapter's declared version, or the SHA-256 of a user's file.
    adapter_version: str
    # By module name, the digest of each of the user's modules and of each edited one of ours.
    sources: dict[str, str] = {}
    settings: dict[str, Any]
    profile: dict[str, Any]
    seed: int


class DataRecord(BaseModel):
    """The dataset that a cell was made from."""

    name: str
    checksum: str
    # How the examples are read: language, a digest of the labels, where texts are cut, and the
    # metric that selects models.
    protocol: dict[str, Any] = {}
    synthetic: bool
    english_types: dict[str, str]
    # The `data.*` keys of the run. Their suffix ends `name`.
    variant: DataVariant = DataVariant()

    @property
    def main_metric(self) -> str:
        """The metric that selected the model, and that leads its tables."""
        return self.protocol.get("main_metric", "ece")

    @property
    def base_name(self) -> str:
        """The name of the dataset that this is a variant of, or else its own."""
        return self.name.removesuffix(self.variant.suffix)


class GridPoint(BaseModel):
    """Where a row lies in its experiment's grid."""

    model: str
    values: dict[str, Any]

    @property
    def row_name(self) -> str:
        """The model's name, followed by the values."""
        return f"{self.model} ({', '.join(self.assignments())})"

    def assignments(self, short: bool = False) -> list[str]:
        """Return each `key=value`. A `short` key is its last part, unless another has the same."""
        ends = [key.rpartition(".")[2] for key in self.values]
        return [
            f"{end if short and ends.count(end) == 1 else key}="
            + (value if isinstance(value, str) else json.dumps(value))
            for (key, value), end in zip(self.values.items(), ends, strict=True)
        ]

    def answers_to(self, name: str) -> bool:
        """Whether `name` is the row's name, less any of its assignments or with short keys."""
        if not (name.startswith(f"{self.model} (") and name.endswith(")")):
            return False
        rest = f"{name.removeprefix(f'{self.model} (')[:-1]}, "
        for forms in zip(self.assignments(), self.assignments(short=True), strict=True):
            used = next((f"{form}, " for form in forms if rest.startswith(f"{form}, ")), "")
            rest = rest.removeprefix(used)
        return not rest


_Phrase = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=60)]
_Sentence = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=300)]


class Declaration(Settings):
    """What the authors of a submission say about it."""

    method: _Phrase
    encoder: _Phrase
    # Training data besides the corpus's train split, or "none".
    extra_data: _Sentence
    link: Annotated[str, StringConstraints(pattern=r"^https?://\S+$", max_length=300)]

    @property
    def has_extra_data(self) -> bool:
        """Whether the method was trained on more than the corpus."""
        return self.extra_data.lower().rstrip(".") not in ("none", "no", "n/a")


class Timings(BaseModel):
    """Core-seconds are processor time. `fit` and `predict` leave out filling the feature cache."""

    fit_core_seconds: float
    predict_core_seconds: float
    cache_core_seconds: float
    wall_seconds: float
    peak_memory_mb: float


class RunRecord(BaseModel):
    """The contents of `run.json`."""

    format_version: int = FORMAT_VERSION
    experiment: str
    profile: str
    # The row's name in tables.
    model: str
    grid: GridPoint | None = None
    # What the user said of an imported model.
    description: str = ""
    # Only a submission to the leaderboard has one.
    declaration: Declaration | None = None
    seed: int
    config: CellConfig
    # The settings that did not have their defaults.
    changed_settings: list[str] = []
    # The settings in which this cell equals one that was made before they existed.
    implied_settings: list[str] = []
    # By path from the model's folder, the digest of each file that it imported dynamically.
    dynamic_sources: dict[str, str] = {}
    data: DataRecord
    versions: dict[str, str]
    hardware: dict[str, Any]
    training: FitSummary
    # None for imported predictions, which also have an empty `config.profile` and no dev scores.
    timings: Timings | None
    # scores[split][scorer][metric] holds tp, fp, fn, precision, recall, f1. No test if dev-only.
    scores: dict[str, dict[str, dict[str, dict[str, int | float]]]]


class SplitCounts(BaseModel):
    """The per-text results of one split. Each list has one item for each text."""

    ids: list[str]
    gold_pairs: list[int]
    shares_segment_with_train: list[bool]
    # counts[scorer][text] is tp, fp, fn for EAE, then CET, then ECE.
    counts: dict[str, list[list[int]]]
    # pair_counts[text] is the same for `pair`, then `partial`, under strict. None in older cells.
    pair_counts: list[list[int]] | None = None
    # errors[kind][text], for each of ERROR_KINDS. Older cells lack wrong_link.
    errors: dict[str, list[bool]]
    # Gold type, the type predicted in its place, and how often.
    confusions: list[tuple[str, str, int]]
    # by_type[scorer][event type] is each metric's counts, summed over texts. None in older cells.
    by_type: dict[str, dict[str, list[int]]] | None = None

    @property
    def is_complete(self) -> bool:
        """Whether nothing is lacking. Of what older cells lack, `pair_counts` was added last."""
        return self.pair_counts is not None

    def array(self, scorer: str) -> np.ndarray:
        """Return the counts of the metrics that are stored, as [texts, metrics, (tp, fp, fn)]."""
        parts = [self.counts[scorer]]
        if scorer == "strict" and self.pair_counts is not None:
            parts.append(self.pair_counts)
        return np.hstack(parts).reshape(len(self.ids), -1, 3)


# COUNTS_FILE is a JSON object with the counts of each scored split.
COUNTS = TypeAdapter(dict[str, SplitCounts])
