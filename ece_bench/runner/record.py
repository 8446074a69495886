"""The files of one cell: `run.json`, and the per-text counts that reports are made from."""

from typing import Any

from pydantic import BaseModel

from ece_bench.adapter import FitSummary

FORMAT_VERSION = 1
RUN_FILE = "run.json"
COUNTS_FILE = "counts.json.gz"
PREDICTIONS_FILE = "test.jsonl.gz"
CHECKPOINT_FOLDER = "checkpoint"


class CellConfig(BaseModel):
    """All that decides a cell's results, besides the data."""

    # A registered name, `module:Class`, or `file.py:Class` without the file's folder.
    adapter: str
    # The adapter's declared version, or the SHA-256 of a user's file.
    adapter_version: str
    settings: dict[str, Any]
    profile: dict[str, Any]
    seed: int


class DataRecord(BaseModel):
    name: str
    checksum: str
    synthetic: bool
    english_types: dict[str, str]


class Timings(BaseModel):
    """Core-seconds are processor time. `fit` and `predict` leave out filling the feature cache."""

    fit_core_seconds: float
    predict_core_seconds: float
    cache_core_seconds: float
    wall_seconds: float
    peak_memory_mb: float


class RunRecord(BaseModel):
    format_version: int = FORMAT_VERSION
    experiment: str
    profile: str
    # The row's name in tables.
    model: str
    seed: int
    config: CellConfig
    data: DataRecord
    versions: dict[str, str]
    hardware: dict[str, Any]
    training: FitSummary
    timings: Timings
    # scores[split][scorer][metric] holds tp, fp, fn, precision, recall, f1. No test if dev-only.
    scores: dict[str, dict[str, dict[str, dict[str, int | float]]]]


class SplitCounts(BaseModel):
    """Lists run over the texts of a split. COUNTS_FILE is a JSON object: split -> SplitCounts."""

    ids: list[str]
    gold_pairs: list[int]
    shares_segment_with_train: list[bool]
    # counts[scorer][text] is tp, fp, fn for EAE, then CET, then ECE.
    counts: dict[str, list[list[int]]]
    # errors[kind][text]: wrong_type_pair, redundant_arguments, missing_arguments.
    errors: dict[str, list[bool]]
    # Gold type, the type predicted in its place, and how often.
    confusions: list[tuple[str, str, int]]
