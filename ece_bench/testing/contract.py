"""The checks. Each raises Breach with what is wrong, in plain words."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ece_bench.adapter import Persistent
from ece_bench.checkpoint import load_checkpoint, save_checkpoint
from ece_bench.config.loading import load_profile
from ece_bench.config.profile import Profile
from ece_bench.helpers.progress import Progress, no_progress
from ece_bench.metrics import count_texts, summarise
from ece_bench.metrics.validation import arguments_of, offset_problem, unknown_labels
from ece_bench.schema import Language, Text
from ece_bench.testing.examples import awkward_texts
from ece_bench.testing.trial import Breach, Trial, attempting, predict

MIN_F1 = 80.0


@dataclass(frozen=True)
class CheckResult:
    name: str
    status: Literal["passed", "failed", "skipped"]
    message: str


class NotApplicable(Exception):
    """The check does not apply to this adapter."""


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
    backwards = predict(trial.adapter, trial.texts[::-1])[::-1]
    trial.expect_same(backwards, "It depends on batch order. With the batch reversed")
    alone = [predict(trial.adapter, [text])[0] for text in trial.texts]
    trial.expect_same(alone, "It depends on a text's neighbours in the batch. With each text alone")
    return "Batch order and neighbours change nothing."


def seed(trial: Trial) -> str:
    again = predict(trial.train(), trial.texts)
    trial.expect_same(again, "One seed gives two results. Trained again with the same context.seed")
    return "Training twice with one seed gives one result."


def saving(trial: Trial) -> str:
    if not any(hasattr(trial.adapter, method) for method in ("save", "load")):
        raise NotApplicable("It has no save and load, so `ece-bench predict` cannot use it.")
    if not isinstance(trial.adapter, Persistent):
        raise Breach("It has only one of save and load.")
    folder = trial.folder / "checkpoint"
    with attempting("save"):
        save_checkpoint(trial.entry, trial.settings, trial.context, trial.adapter, folder)
    with attempting("load"):
        loaded = load_checkpoint(folder, adapter=trial.spec)
    after = predict(loaded, trial.texts, "predict after save and load")
    trial.expect_same(after, "It changes after save and load")
    return "It predicts the same after save and load."


def edge_cases(trial: Trial) -> str:
    predict(trial.adapter, [], "predict on no texts")
    for kind, text in awkward_texts(trial.context.language).items():
        (pairs,) = predict(trial.adapter, [Text("awkward", text)], f"predict on {kind}")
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
