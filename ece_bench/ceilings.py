"""A tagging scheme's ceiling: its best possible score, from encoding and decoding the gold."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ece_bench import registry
from ece_bench.adapter import Context, HasScheme
from ece_bench.config.loading import load_profile
from ece_bench.data import Dataset
from ece_bench.data.checks import NEAR_ZERO
from ece_bench.data.problems import Problem
from ece_bench.helpers.progress import Progress, no_progress
from ece_bench.metrics.counts import METRIC_LABELS, count_texts, summarise
from ece_bench.schema import CausalPair, Event, Example, Labels


def ceilings(
    dataset: Dataset, split: str = "test", progress: Progress = no_progress
) -> dict[str, dict[str, Any]]:
    """Return the strict scores of each registered model with a scheme, or {"error": message}."""
    profile = load_profile("tiny").for_dataset(dataset)
    context = Context(dataset.labels, dataset.language, profile, main_metric=dataset.main_metric)
    examples = [_taggable(e, dataset.labels) for e in dataset.as_read(split, first_segment=False)]
    gold = [example.pairs for example in dataset.split(split)]
    found: dict[str, dict[str, Any]] = {}
    names = registry.model_names()
    for done, name in enumerate(names):
        progress(f"Ceiling of {name}", done, len(names))
        try:
            entry = registry.load_model(name)
            if issubclass(entry.cls, HasScheme):
                adapter: Any = entry.build({}, context)
                found[name] = summarise(count_texts(gold, adapter.round_trip(examples)))
        except Exception as error:  # One broken third-party model must not stop the others.
            found[name] = {"error": str(error) or type(error).__name__}
    return found


def near_zero_warnings(dataset: Dataset, found: dict[str, dict[str, Any]]) -> Iterator[Problem]:
    """Yield a warning that names the models whose ceiling on the main metric is near 0."""
    metric = dataset.main_metric
    low = [name for name, s in found.items() if "error" not in s and s[metric]["f1"] < NEAR_ZERO]
    if low:
        message = (
            f"the ceiling is near 0 (under {NEAR_ZERO} {METRIC_LABELS[metric]} F1) for "
            f"{', '.join(low)}: no training can give a useful score on this test set."
        )
        yield Problem(dataset.name, None, message, fatal=False)


def _taggable(example: Example, labels: Labels) -> Example:
    """Remove the types and roles that are not in `labels`, since no scheme has tags for them."""

    def event(event: Event) -> Event:
        return Event(event.type, tuple(a for a in event.arguments if a.role in labels.roles))

    pairs = tuple(
        CausalPair(event(pair.cause), event(pair.effect))
        for pair in example.pairs
        if pair.cause.type in labels.types and pair.effect.type in labels.types
    )
    return replace(example, pairs=pairs)
