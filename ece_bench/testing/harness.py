"""Trains the adapter under test, and turns its failures into readable messages."""

import math
import tempfile
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ece_bench.adapter import Adapter, Context, MakesRequests, seed_global_generators
from ece_bench.config.profile import Profile
from ece_bench.helpers.progress import Progress
from ece_bench.metrics.validation import PredictionError, well_formed_predictions
from ece_bench.registry import load_model
from ece_bench.schema import CausalPair, Event, Labels, Language, Text
from ece_bench.testing.examples import contract_examples, unseen_texts

# Padding and summation order change a confidence by less than this.
CONFIDENCE_TOLERANCE = 1e-3


Predictions = list[list[CausalPair]]


class ContractError(Exception):
    """The adapter breaks the contract."""


class Harness:
    """The adapter under test, with its examples and predictions, shared by all checks."""

    def __init__(
        self,
        spec: str | type,
        settings: dict[str, Any],
        profile: Profile,
        language: Language,
        folder: Path,
        progress: Progress,
    ) -> None:
        self.spec, self.settings, self.folder = spec, settings, folder
        self.entry = load_model(spec)
        self.entry.configure(settings)
        self.examples = contract_examples(language)
        self.texts = [example.unlabelled() for example in self.examples]
        self.texts += [Text(f"unseen-{n}", text) for n, text in enumerate(unseen_texts(language))]
        labels = Labels.seen_in(self.examples)
        self.context = Context(labels, language, profile.for_language(language), progress=progress)
        if issubclass(self.entry.cls, MakesRequests):
            # As in a run, a text is paid for once, and a server cannot give it two answers.
            self.context = replace(self.context, cache_dir=folder / "cache")

    def train(self) -> Adapter:
        """Build and fit a new adapter."""
        # A new work folder each time, or the second fit would resume from the first.
        context = replace(self.context, work_dir=Path(tempfile.mkdtemp(dir=self.folder)))
        seed_global_generators(context.seed)
        with reporting_errors("Building it"):
            adapter = self.entry.build(self.settings, context)
        with reporting_errors("fit"):
            adapter.fit(list(self.examples), list(self.examples))
        return adapter

    @cached_property
    def adapter(self) -> Adapter:
        """The trained adapter."""
        return self.train()

    @cached_property
    def predictions(self) -> Predictions:
        """The adapter's predictions for `texts`."""
        return predict(self.adapter, self.texts)

    def expect_same(self, predictions: Predictions, change: str) -> None:
        """Fail with the message `change` if `predictions` differ from the first predictions."""
        for text, first, second in zip(self.texts, self.predictions, predictions, strict=True):
            if difference := _difference(first, second):
                raise ContractError(f"{change}: for {text.text!r}, {difference}.")


@contextmanager
def reporting_errors(action: str) -> Iterator[None]:
    """Turn any exception into a ContractError that names `action` and the user's line of code."""
    try:
        yield
    except PredictionError as error:
        raise ContractError(str(error)) from error
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        user_frames = [
            f for f in frames if not {"ece_bench", "site-packages"} & {*Path(f.filename).parts}
        ]
        frame = (user_frames[1:] or frames)[-1]
        location = f"{frame.filename}, line {frame.lineno}"
        raise ContractError(
            f"{action} fails with {type(error).__name__}: {error} ({location})."
        ) from error


def predict(adapter: Adapter, texts: Sequence[Text], action: str = "predict") -> Predictions:
    """Call `adapter.predict`, and check the result's shape and confidences."""
    with reporting_errors(action):
        predictions = well_formed_predictions(adapter.predict, texts)
    for pair in (pair for pairs in predictions for pair in pairs):
        if pair.score is not None and not 0 <= pair.score <= 1:
            raise ContractError(
                f"A confidence must be a number from 0 to 1, and one is {pair.score!r}."
            )
    return predictions


def _difference(first: list[CausalPair], second: list[CausalPair]) -> str | None:
    """Describe how two predictions differ, ignoring order and rounding; None if they agree."""
    before, after = (
        sorted((_describe(pair), pair.score or 0.0) for pair in pairs) for pairs in (first, second)
    )
    pairs_before, pairs_after = (
        " and ".join(pair for pair, _ in side) or "no pair" for side in (before, after)
    )
    if pairs_before != pairs_after:
        return f"{pairs_before:.300} became {pairs_after:.300}"
    for (_, old), (_, new) in zip(before, after, strict=True):
        if not math.isclose(old, new, abs_tol=CONFIDENCE_TOLERANCE):
            return f"a confidence of {old:.3f} became {new:.3f}"
    return None


def _describe(pair: CausalPair) -> str:
    def event(e: Event) -> str:
        arguments = sorted(f"{a.role} {a.text} {a.start}:{a.end}" for a in e.arguments)
        return f"{e.type}({', '.join(arguments)})"

    return " -> ".join(map(event, pair.events))
