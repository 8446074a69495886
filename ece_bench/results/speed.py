"""The format of `speed.json`, which stores the results of the speed benchmark."""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from ece_bench.errors import InputError, refuse_newer_format

FORMAT_VERSION = 1
SPEED_FILE = "speed.json"


class Rates(BaseModel):
    """Sentences per second: of one core's processor time on a CPU, of wall time on a GPU."""

    training: float
    inference: float


class ModelSpeed(BaseModel):
    """The measurements of one model under one profile."""

    model: str
    profile: str
    precision: str
    parameters: int
    measured: Rates
    # The profile's encoder alone, making the same passes over the same tokens.
    bare_encoder: Rates
    peak_memory_mb: float


class SpeedRecord(BaseModel):
    """The contents of `speed.json`."""

    format_version: int = FORMAT_VERSION
    dataset: str
    synthetic: bool
    texts: int
    hardware: dict[str, Any]
    versions: dict[str, str]
    # Core-seconds of one float32 pass of BERT over the corpus, extrapolated from a few batches.
    # A cell's cost is compared with this. Measured only on a CPU, with a frozen encoder.
    plain_pass_core_seconds: float | None = None
    rows: list[ModelSpeed]


def read_speed(path: Path) -> SpeedRecord:
    """Read a `speed.json`. Raises InputError if it is damaged or in a newer format."""
    try:
        values = json.loads(path.read_bytes())
        refuse_newer_format(path, values["format_version"], FORMAT_VERSION)
        return SpeedRecord.model_validate(values)
    except (ValueError, KeyError, TypeError) as error:
        cause = f"{type(error).__name__}: {str(error).splitlines()[0]}"
        raise InputError(f"{path}: damaged ({cause}). Run `ece-bench speed` again.") from None
