"""An experiment: the models, dataset, profile and seeds of one table."""

import math
from typing import Annotated, Any

from pydantic import Field, field_validator

from ece_bench.config.overrides import dotted_items
from ece_bench.settings import Settings

MAX_SEEDS = 1000
MAX_GRID_POINTS = 1000


class ExperimentRow(Settings):
    """One model of an experiment, and one row of its tables."""

    adapter: str
    # The default is the adapter's own name.
    name: str | None = None
    settings: dict[str, Any] = {}  # noqa: RUF012 (pydantic copies defaults)
    # Only for comparing encoders: the rows of a table otherwise share their whole profile.
    encoder: str | None = None


class Experiment(Settings):
    """The contents of an experiment file."""

    name: str
    description: str = ""
    dataset: str = "ece-ccks"
    profile: str = "compact"
    # Changes to the profile and `data.*`, nested or with dotted keys.
    overrides: dict[str, Any] = {}  # noqa: RUF012
    # For each key that `--set` takes, the values to try. Every combination is run.
    grid: dict[str, Annotated[list[Any], Field(min_length=1)]] = {}  # noqa: RUF012
    models: Annotated[tuple[ExperimentRow, ...], Field(min_length=1)]
    seeds: Annotated[int, Field(ge=1, le=MAX_SEEDS, strict=True)] = 1

    @field_validator("models", mode="before")
    @classmethod
    def _name_alone_is_a_row(cls, rows: Any) -> Any:
        if not isinstance(rows, list | tuple):
            raise ValueError("expected a list, such as [dualcor, linear]")
        return [{"adapter": row} if isinstance(row, str) else row for row in rows]

    @field_validator("grid", mode="before")
    @classmethod
    def _flatten_and_limit(cls, grid: Any) -> Any:
        if not isinstance(grid, dict):
            return grid
        flat = dict(dotted_items(grid))
        if math.prod(len(v) for v in flat.values() if isinstance(v, list)) > MAX_GRID_POINTS:
            raise ValueError(f"over the limit of {MAX_GRID_POINTS:,} combinations")
        return flat
