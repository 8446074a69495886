"""The interface that every model implements. It does not depend on torch."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Protocol, runtime_checkable

from ece_bench.config.profile import Profile
from ece_bench.helpers.progress import Progress, no_progress
from ece_bench.schema import CausalPair, Example, Labels, Language, MainMetric, Text
from ece_bench.settings import Settings


@dataclass(frozen=True)
class Context:
    """What the benchmark passes to a model's constructor, besides its config.

    Attributes:
        labels: The event types and roles that the model may predict.
        language: "zh" for text written without spaces, "en" for text with them.
        profile: The encoder and training settings, with the language's defaults filled in.
        seed: The seed for all of the model's randomness.
        device: A torch device name, such as "cpu" or "cuda:0".
        work_dir: A folder that survives an interruption, so that training can resume, or None.
        cache_dir: A folder shared by all runs. If None, write nothing derived from a text to disk.
        progress: Call `progress(stage, done, total)` to report progress.
        main_metric: The dataset's main metric, "ece" or "pair". Select models on dev by its F1.
    """

    labels: Labels
    language: Language
    profile: Profile
    seed: int = 0
    device: str = "cpu"
    work_dir: Path | None = None
    cache_dir: Path | None = None
    progress: Progress = no_progress
    main_metric: MainMetric = "ece"


class Epoch(Settings):
    """One point of a learning curve; `dev_f1` is the main metric's strict F1, in percent."""

    member: int = 0
    epoch: int
    loss: float
    dev_f1: float


class FitSummary(Settings):
    """Optional facts about training, which a model reports in its `summary` attribute."""

    # `parameters` includes a frozen encoder's; `trained_parameters` does not.
    parameters: int | None = None
    trained_parameters: int | None = None
    members: int = 1
    precision: str | None = None
    thresholds: dict[str, float] = {}  # noqa: RUF012 (pydantic copies defaults)
    curve: tuple[Epoch, ...] = ()
    # Corrections to the measured CPU time: time spent filling the shared feature cache is
    # subtracted, and time spent before an interruption is added.
    cache_core_seconds: float = 0.0
    resumed_core_seconds: float = 0.0


@runtime_checkable
class Adapter(Protocol):
    """A model. It is built as `Class(config, context)`, with an instance of `Class.Config`."""

    def fit(self, train: Sequence[Example], dev: Sequence[Example]) -> None:
        """Train the model.

        Args:
            train: Texts with their gold causal pairs.
            dev: Held-out examples, for model selection and thresholds.
        """

    def predict(self, texts: Sequence[Text]) -> list[list[CausalPair]]:
        """Extract causal pairs.

        Args:
            texts: Unlabelled texts. Do not reorder this list or assign to it.

        Returns:
            One list of pairs for each text, in the same order; empty if the text has none.
        """


@runtime_checkable
class Persistent(Protocol):
    """Optional methods that give a model checkpoints."""

    def save(self, folder: Path) -> None:
        """Write the trained model to `folder`, which exists. Called right after `fit`."""

    def load(self, folder: Path) -> None:
        """Restore what `save` wrote to `folder`. Called on a new adapter, instead of `fit`."""


@runtime_checkable
class HasScheme(Protocol):
    """Optional method that measures the ceiling of a model's tagging scheme."""

    def round_trip(self, examples: Sequence[Example]) -> list[list[CausalPair]]:
        """Encode each example's gold pairs as tags, and return the pairs decoded from them.

        The result has one list for each example. This must work without `fit`.
        """


class BaseAdapter:
    """A base class that stores the config and context. Subclasses add `fit` and `predict`.

    Attributes:
        Config: The class of the model's settings; `config` is an instance of it.
        version: Raising it puts stored results out of date. Edits to your Python code do that
            by themselves, so it is needed only for other changes, such as to a data file.
        weights_version: Raise it when `load` cannot read older files. Older checkpoints are then
            refused.
        summary: Optional facts about training, for `fit` to replace.
    """

    Config: ClassVar[type[Settings]] = Settings
    version: ClassVar[str] = "1"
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
