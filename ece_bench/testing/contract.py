"""The contract's checks. Each returns a message if it passes, and raises ContractError if not."""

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
from ece_bench.schema import Argument, CausalPair, Language, Text
from ece_bench.testing.examples import edge_case_texts
from ece_bench.testing.harness import ContractError, Harness, predict, reporting_errors

MIN_F1 = 80.0


@dataclass(frozen=True)
class CheckResult:
    """The outcome of one check."""

    name: str
    status: Literal["passed", "failed", "skipped"]
    message: str


class NotApplicable(Exception):
    """The check does not apply to this adapter."""


def runs(harness: Harness) -> str:
    """Check that `fit` runs, and that `predict` returns well-formed results."""
    start = "It trains, and" if harness.entry.trains else "It"
    return f"{start} predicts a list of pairs for each of {len(harness.predictions)} texts."


def learns(harness: Harness) -> str:
    """Check that the model can fit its training examples."""
    gold = [example.pairs for example in harness.examples]
    f1 = summarise(count_texts(gold, harness.predictions[: len(gold)]))["ece"]["f1"]
    score = f"ECE F1 is {f1:.0f} on the {len(gold)} examples that it was trained on"
    if not harness.entry.trains:
        raise NotApplicable(f"It does not train. Its ECE F1 on {len(gold)} examples is {f1:.0f}.")
    if f1 < MIN_F1:
        raise ContractError(
            f"It cannot learn a few examples: {score}, and should reach {MIN_F1:.0f}. "
            "A model that is not meant to learn sets `trains = False`."
        )
    return f"{score}."


def offsets(harness: Harness) -> str:
    """Check that each argument with offsets equals the slice of the text at them."""
    for text, pairs in zip(harness.texts, harness.predictions, strict=True):
        if problem := offset_problem(_with_offsets(pairs), text.text):
            raise ContractError(f"Its offsets do not match the text {text.text!r}: {problem}.")
    if not any(map(_with_offsets, harness.predictions)):
        raise NotApplicable("It gives no offsets. A run fills them in where the string occurs.")
    return "Each argument with offsets is the slice of the text that they give."


def labels(harness: Harness) -> str:
    """Check that only known types and roles are predicted."""
    pairs = (pair for pairs in harness.predictions for pair in pairs)
    if unknown := set(unknown_labels(pairs, harness.context.labels)):
        listed = ", ".join(sorted(unknown))
        if not harness.entry.trains or getattr(harness.adapter, "answer_counts", None):
            raise NotApplicable(f"Its unknown labels will be wrong predictions: {listed:.300}.")
        raise ContractError(f"It emits unknown labels: {listed}. Use those in context.labels.")
    return "It emits only the dataset's types and roles."


def batches(harness: Harness) -> str:
    """Check that a text's prediction does not depend on its batch."""
    backwards = predict(harness.adapter, harness.texts[::-1])[::-1]
    harness.expect_same(backwards, "It depends on batch order. With the batch reversed")
    alone = [predict(harness.adapter, [text])[0] for text in harness.texts]
    harness.expect_same(
        alone, "It depends on a text's neighbours in the batch. With each text alone"
    )
    return "Batch order and neighbours change nothing."


def seed(harness: Harness) -> str:
    """Check that training again with the same seed gives the same predictions."""
    if not harness.entry.trains:
        raise NotApplicable("It does not train.")
    again = predict(harness.train(), harness.texts)
    harness.expect_same(
        again, "One seed gives two results. Trained again with the same context.seed"
    )
    return "Training twice with one seed gives one result."


def saving(harness: Harness) -> str:
    """Check that `save` and `load` preserve the predictions."""
    if not any(hasattr(harness.adapter, method) for method in ("save", "load")):
        raise NotApplicable("It has no save and load, so `ece-bench predict` cannot use it.")
    if not isinstance(harness.adapter, Persistent):
        raise ContractError("It has only one of save and load.")
    folder = harness.folder / "checkpoint"
    with reporting_errors("save"):
        save_checkpoint(harness.entry, harness.settings, harness.context, harness.adapter, folder)
    with reporting_errors("load"):
        loaded = load_checkpoint(folder, adapter=harness.spec)
    after = predict(loaded, harness.texts, "predict after save and load")
    harness.expect_same(after, "It changes after save and load")
    return "It predicts the same after save and load."


def edge_cases(harness: Harness) -> str:
    """Check that `predict` handles no texts, and empty, tiny and very long ones."""
    predict(harness.adapter, [], "predict on no texts")
    for kind, text in edge_case_texts(harness.context.language).items():
        (pairs,) = predict(harness.adapter, [Text("edge-case", text)], f"predict on {kind}")
        if problem := offset_problem(_with_offsets(pairs), text):
            raise ContractError(f"Its offsets do not match {kind}: {problem}.")
    return "It takes empty, blank, one-character and very long texts."


CHECKS: tuple[Callable[[Harness], str], ...] = (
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
    """Run every check on a model. If the first check fails, the others are not run.

    Args:
        spec: A registered name, `module:Class`, `file.py:Class` or a class.
        settings: Values for the model's `Config`.
        profile: The profile to train with, or its name or file.
        language: The language of the examples.
        progress: Receives the model's training progress.
    """
    if isinstance(profile, str):
        profile = load_profile(profile)
    with tempfile.TemporaryDirectory() as folder:
        harness = Harness(spec, settings or {}, profile, language, Path(folder), progress)
        first = _result(runs, harness)
        if first.status == "failed":
            return [first]
        return [first, *(_result(check, harness) for check in CHECKS[1:])]


def assert_contract(
    spec: str | type, settings: dict[str, Any] | None = None, **options: Any
) -> None:
    """Run `check_adapter` from pytest, and raise AssertionError if any check fails."""
    results = check_adapter(spec, settings, **options)
    if failures := [f"{r.name}: {r.message}" for r in results if r.status == "failed"]:
        raise AssertionError("\n".join(failures))


def _with_offsets(pairs: list[CausalPair]) -> list[Argument]:
    return [a for a in arguments_of(pairs) if (a.start, a.end) != (None, None)]


def _result(check: Callable[[Harness], str], harness: Harness) -> CheckResult:
    name = check.__name__.replace("_", "-")
    try:
        return CheckResult(name, "passed", check(harness))
    except ContractError as error:
        return CheckResult(name, "failed", str(error))
    except NotApplicable as reason:
        return CheckResult(name, "skipped", str(reason))
