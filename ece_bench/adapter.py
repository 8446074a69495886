"""The interface that every model meets."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Protocol, runtime_checkable

from ece_bench.config.profile import Profile
from ece_bench.helpers.progress import Progress, no_progress
from ece_bench.schema import CausalPair, Example, Labels, Language, Text
from ece_bench.settings import Settings


@dataclass(frozen=True)
class Context:
    """What the benchmark tells a model. The profile is already filled in for the language."""

    labels: Labels
    language: Language
    profile: Profile
    seed: int = 0
    device: str = "cpu"
    # Outlives an interrupted run of the same cell, so a model may resume from it.
    work_dir: Path | None = None
    # Shared by all cells. When None, nothing made from a text is written to disk.
    cache_dir: Path | None = None
    progress: Progress = no_progress


class Epoch(Settings):
    """One point of a learning curve; `dev_f1` is strict ECE F1, in percent."""

    member: int = 0
    epoch: int
    loss: float
    dev_f1: float


class FitSummary(Settings):
    """What a model may tell about its training, as its `summary` attribute."""

    # `parameters` includes a frozen encoder's; `trained_parameters` does not.
    parameters: int | None = None
    trained_parameters: int | None = None
    members: int = 1
    precision: str | None = None
    thresholds: dict[str, float] = {}  # noqa: RUF012 (pydantic copies defaults)
    curve: tuple[Epoch, ...] = ()
    # Processor time that this process's clock misstates: spent on the shared feature cache, and
    # spent before an interruption on epochs that were kept.
    cache_core_seconds: float = 0.0
    resumed_core_seconds: float = 0.0


@runtime_checkable
class Adapter(Protocol):
    """Built as `Class(config, context)`, where config is an instance of `Class.Config`."""

    def fit(self, train: Sequence[Example], dev: Sequence[Example]) -> None: ...

    def predict(self, texts: Sequence[Text]) -> list[list[CausalPair]]: ...


@runtime_checkable
class Persistent(Protocol):
    """Optional: `load` on a newly built adapter restores what `save` wrote to the folder."""

    def save(self, folder: Path) -> None: ...

    def load(self, folder: Path) -> None: ...


@runtime_checkable
class HasScheme(Protocol):
    """Optional: gold after encoding into the model's tags and decoding, which gives its ceiling.

    Works on an adapter that has not been fitted.
    """

    def round_trip(self, examples: Sequence[Example]) -> list[list[CausalPair]]: ...


class BaseAdapter:
    """Stores the config and context; subclasses add `fit` and `predict`."""

    Config: ClassVar[type[Settings]] = Settings
    # Raise it when a change moves the model's results: stored cells then count as out of date.
    version: ClassVar[str] = "1"
    # Raise it when `load` can no longer read what `save` used to write: older checkpoints are
    # then refused.
    weights_version: ClassVar[str] = "1"

    def __init__(self, config: Any, context: Context) -> None:
        self.config = config
        self.context = context
        self.summary = FitSummary()


def seed_global_generators(seed: int) -> None:
    """Seed `random` and NumPy before a model is built, for adapters that draw from them."""
    import numpy as np

    random.seed(seed)
    np.random.seed(seed)
