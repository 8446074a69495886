"""The checks. Each raises Breach with what is wrong, in plain words."""

import math
import random
import tempfile
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ece_bench.adapter import Adapter, Context, Persistent, Progress, no_progress
from ece_bench.checkpoint import load_checkpoint, save_checkpoint
from ece_bench.metrics import count_texts, summarise
from ece_bench.profile import Profile
from ece_bench.registry import load_model
from ece_bench.runner.config import load_profile
from ece_bench.schema import CausalPair, Event, Labels, Language, Text
from ece_bench.testing.examples import awkward_texts, contract_examples, unseen_texts
from ece_bench.validation import arguments_of, is_pair_list, offset_problem, unknown_labels

MIN_F1 = 80.0
# Padding and summation order move a confidence by less than this.
CONFIDENCE_NOISE = 1e-3

Predictions = list[list[CausalPair]]


@dataclass(frozen=True)
class CheckResult:
    name: str
    status: Literal["passed", "failed", "skipped"]
    message: str


class Breach(Exception):
    """The adapter breaks the contract."""


class NotApplicable(Exception):
    """The check does not apply to this adapter."""


class Trial:
    """An adapter trained on the contract's examples, shared by the checks."""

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

    def train(self) -> Adapter:
        # A new work folder each time, or the second fit would resume from the first.
        context = replace(self.context, work_dir=Path(tempfile.mkdtemp(dir=self.folder)))
        # As the runner does.
        random.seed(context.seed)
        np.random.seed(context.seed)
        with _attempting("Building it"):
            adapter = self.entry.build(self.settings, context)
        with _attempting("fit"):
            adapter.fit(list(self.examples), list(self.examples))
        return adapter

    @cached_property
    def adapter(self) -> Adapter:
        return self.train()

    @cached_property
    def predictions(self) -> Predictions:
        return _predict(self.adapter, self.texts)

    def expect_same(self, predictions: Predictions, change: str) -> None:
        for text, first, second in zip(self.texts, self.predictions, predictions, strict=True):
            if difference := _difference(first, second):
                raise Breach(f"{change}: for {text.text!r}, {difference}.")


def runs(trial: Trial) -> str:
    return f"It trains, and predicts a list of pairs for each of {len(trial.predictions)} texts."


def learns(trial: Trial) -> str:
    gold = [example.pairs for example in trial.examples]
    f1 = summarise(count_texts(gold, trial.predictions[: len(gold)]))["ece"]["f1"]
    score = f"ECE F1 is {f1:.0f} on the {len(gold)} examples that it was trained on"
    if f1 < MIN_F1:
        raise Breach(f"It cannot learn a few examples: {score}, and should reach {MIN_F1:.0f}.")
    return f"{score}."


def offsets(trial: Trial) -> str:
    for text, pairs in zip(trial.texts, trial.predictions, strict=True):
        if problem := offset_problem(arguments_of(pairs), text.text):
            raise Breach(f"Its offsets do not match the text {text.text!r}: {problem}.")
    return "Each argument is the slice of the text that its offsets give."


def labels(trial: Trial) -> str:
    pairs = (pair for pairs in trial.predictions for pair in pairs)
    if unknown := set(unknown_labels(pairs, trial.context.labels)):
        listed = ", ".join(sorted(unknown))
        raise Breach(f"It emits unknown labels: {listed}. Use those in context.labels.")
    return "It emits only the dataset's types and roles."


def batches(trial: Trial) -> str:
    backwards = _predict(trial.adapter, trial.texts[::-1])[::-1]
    trial.expect_same(backwards, "It depends on batch order. With the batch reversed")
    alone = [_predict(trial.adapter, [text])[0] for text in trial.texts]
    trial.expect_same(alone, "It depends on a text's neighbours in the batch. With each text alone")
    return "Batch order and neighbours change nothing."


def seed(trial: Trial) -> str:
    again = _predict(trial.train(), trial.texts)
    trial.expect_same(again, "One seed gives two results. Trained again with the same context.seed")
    return "Training twice with one seed gives one result."


def saving(trial: Trial) -> str:
    if not any(hasattr(trial.adapter, method) for method in ("save", "load")):
        raise NotApplicable("It has no save and load, so `ece-bench predict` cannot use it.")
    if not isinstance(trial.adapter, Persistent):
        raise Breach("It has only one of save and load.")
    folder = trial.folder / "checkpoint"
    with _attempting("save"):
        save_checkpoint(trial.entry, trial.settings, trial.context, trial.adapter, folder)
    with _attempting("load"):
        loaded = load_checkpoint(folder, adapter=trial.spec)
    after = _predict(loaded, trial.texts, "predict after save and load")
    trial.expect_same(after, "It changes after save and load")
    return "It predicts the same after save and load."


def edge_cases(trial: Trial) -> str:
    _predict(trial.adapter, [], "predict on no texts")
    for kind, text in awkward_texts(trial.context.language).items():
        (pairs,) = _predict(trial.adapter, [Text("awkward", text)], f"predict on {kind}")
        if problem := offset_problem(arguments_of(pairs), text):
            raise Breach(f"Its offsets do not match {kind}: {problem}.")
    return "It takes empty, blank, one-character and very long texts."


CHECKS: tuple[Callable[[Trial], str], ...] = (
    runs,
    learns,
    offsets,
    labels,
    batches,
    seed,
    saving,
    edge_cases,
)


def check_adapter(
    spec: str | type,
    settings: dict[str, Any] | None = None,
    *,
    profile: Profile | str = "tiny",
    language: Language = "zh",
    progress: Progress = no_progress,
) -> list[CheckResult]:
    """Put a model (a name, `module:Class`, `file.py:Class` or a class) through every check."""
    if isinstance(profile, str):
        profile = load_profile(profile)
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(spec, settings or {}, profile, language, Path(folder), progress)
        first = _result(runs, trial)
        if first.status == "failed":
            return [first]
        return [first, *(_result(check, trial) for check in CHECKS[1:])]


def assert_contract(
    spec: str | type, settings: dict[str, Any] | None = None, **options: Any
) -> None:
    """`check_adapter` for pytest: fails with the message of each failed check."""
    results = check_adapter(spec, settings, **options)
    if failures := [f"{r.name}: {r.message}" for r in results if r.status == "failed"]:
        raise AssertionError("\n".join(failures))


def _result(check: Callable[[Trial], str], trial: Trial) -> CheckResult:
    name = check.__name__.replace("_", "-")
    try:
        return CheckResult(name, "passed", check(trial))
    except Breach as breach:
        return CheckResult(name, "failed", str(breach))
    except NotApplicable as reason:
        return CheckResult(name, "skipped", str(reason))


@contextmanager
def _attempting(action: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [f for f in frames if not {"ece_bench", "site-packages"} & {*Path(f.filename).parts}]
        frame = (own[1:] or frames)[-1]
        place = f"{frame.filename}, line {frame.lineno}"
        raise Breach(f"{action} fails with {type(error).__name__}: {error} ({place}).") from error


def _predict(adapter: Adapter, texts: Sequence[Text], action: str = "predict") -> Predictions:
    with _attempting(action):
        predictions = adapter.predict(list(texts))
    if not isinstance(predictions, list | tuple) or len(predictions) != len(texts):
        raise Breach(f"{action} must return a list with one item for each of {len(texts)} texts.")
    for pairs in predictions:
        if not is_pair_list(pairs):
            raise Breach(
                f"{action} must give each text a list of CausalPair, made of Event and Argument, "
                f"and gave {pairs!r:.200}."
            )
        for score in (pair.score for pair in pairs if pair.score is not None):
            if not (isinstance(score, Real) and 0 <= float(score) <= 1):
                raise Breach(f"A confidence must be a number from 0 to 1, and one is {score!r}.")
    return [list(pairs) for pairs in predictions]


def _difference(first: list[CausalPair], second: list[CausalPair]) -> str | None:
    """How two predictions differ, apart from order and float noise."""
    before, after = (
        sorted((_describe(pair), pair.score or 0.0) for pair in pairs) for pairs in (first, second)
    )
    pairs_before, pairs_after = (
        " and ".join(pair for pair, _ in side) or "no pair" for side in (before, after)
    )
    if pairs_before != pairs_after:
        return f"{pairs_before:.300} became {pairs_after:.300}"
    for (_, old), (_, new) in zip(before, after, strict=True):
        if not math.isclose(old, new, abs_tol=CONFIDENCE_NOISE):
            return f"a confidence of {old:.3f} became {new:.3f}"
    return None


def _describe(pair: CausalPair) -> str:
    def event(e: Event) -> str:
        arguments = sorted(f"{a.role} {a.text} {a.start}:{a.end}" for a in e.arguments)
        return f"{e.type}({', '.join(arguments)})"

    return " -> ".join(map(event, pair.events))
