"""An experiment: the models, dataset, profile and seeds of one table."""

from typing import Annotated, Any

from pydantic import Field, field_validator

from ece_bench.settings import Settings

MAX_SEEDS = 1000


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
    # Changes to the profile, nested or with dotted keys.
    overrides: dict[str, Any] = {}  # noqa: RUF012
    models: Annotated[tuple[ExperimentRow, ...], Field(min_length=1)]
    seeds: Annotated[int, Field(ge=1, le=MAX_SEEDS, strict=True)] = 1

    @field_validator("models", mode="before")
    @classmethod
    def _name_alone_is_a_row(cls, rows: Any) -> Any:
        if not isinstance(rows, list | tuple):
            raise ValueError("expected a list, such as [dualcor, linear]")
        return [{"adapter": row} if isinstance(row, str) else row for row in rows]
