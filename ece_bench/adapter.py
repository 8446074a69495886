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


class AnswerCounts(Settings):
    """Counts over one call of `predict`. None means unknown, or not applicable.

    A model that writes its answers as text reports the first three in its `answer_counts`
    attribute. The runner counts the others, for every model.
    """

    unparsed: int | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    unknown_labels: int | None = None
    arguments_not_in_text: int | None = None


class FitSummary(Settings):
    """Optional facts about training, which a model reports in its `summary` attribute."""

    # For tables: the pretrained model that was used in place of the profile's encoder, and how,
    # such as "google/flan-t5-small, fine-tuned".
    base_model: str | None = None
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
    # By split. The runner fills it in.
    answers: dict[str, AnswerCounts] = {}  # noqa: RUF012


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


@runtime_checkable
class MakesRequests(Protocol):
    """Optional method of a model behind a server, so that a run can say what it will cost."""

    def count_requests(self, train: Sequence[Example], texts: Sequence[Text]) -> int:
        """Return how many requests `fit` on `train` and `predict` on `texts` would make.

        Called on a new adapter. It must make no request itself.
        """


@runtime_checkable
class HasMemoryBudget(Protocol):
    """Optional method of a model whose memory does not follow from the profile's encoder."""

    @staticmethod
    def memory_gb(config: Any) -> float:
        """Return the most memory that a cell with these settings needs."""


class BaseAdapter:
    """A base class that stores the config and context. Subclasses add `fit` and `predict`.

    Attributes:
        Config: The class of the model's settings; `config` is an instance of it.
        version: Raising it puts stored results out of date. Edits to your Python code do that
            by themselves, so it is needed only for other changes, such as to a data file.
        weights_version: Raise it when `load` cannot read older files. Older checkpoints are then
            refused.
        trains: Set it to False if `fit` learns nothing, as with rules or a prompted model.
        uses_dev: If False, dev is predicted only for `--dev-only` and grids. Unless it is set, it
            is the same as `trains`.
        summary: Optional facts about training, for `fit` to replace.
        answer_counts: A model that writes its answers as text sets it in each `predict`.
    """

    Config: ClassVar[type[Settings]] = Settings
    version: ClassVar[str] = "1"
    weights_version: ClassVar[str] = "1"
    trains: ClassVar[bool] = True
    uses_dev: ClassVar[bool]
    answer_counts: AnswerCounts | None = None

    def __init__(self, config: Any, context: Context) -> None:
        self.config = config
        self.context = context
        self.summary = FitSummary()


def seed_global_generators(seed: int) -> None:
    """Seed `random` and NumPy before a model is built, for adapters that draw from them."""
    import numpy as np

    random.seed(seed)
    np.random.seed(seed)
