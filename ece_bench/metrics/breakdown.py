"""Scores overall, by the number of gold pairs in a text, and by event type."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ece_bench.data import read_predictions
from ece_bench.metrics.counts import METRICS, Pairs, count_texts, summarise
from ece_bench.metrics.gold import Gold, align, refuse_split_of_file
from ece_bench.schema import CausalPair, Event

Summary = dict[str, dict[str, Any]]
EAE = METRICS.index("eae")


@dataclass(frozen=True)
class Scores:
    """The gold and predicted pairs of each text. Each summary has the shape of `score --json`."""

    gold: Sequence[Pairs]
    predicted: Sequence[Pairs]
    scorer: str = "strict"
    # Where the gold came from, if `score_file` loaded it.
    source: Gold | None = field(default=None, repr=False, compare=False)

    @cached_property
    def counts(self) -> np.ndarray:
        """The counts, of shape [texts, metrics, (tp, fp, fn)]."""
        return count_texts(self.gold, self.predicted, self.scorer)

    def overall(self) -> Summary:
        """Summarise all texts."""
        return summarise(self.counts)

    def subsets(self) -> dict[str, np.ndarray]:
        """Return masks of the texts with one gold pair, several, and none."""
        return pair_subsets(np.array([len(pairs) for pairs in self.gold]))

    def by_subset(self) -> dict[str, Summary]:
        """Summarise each of `subsets()`."""
        return {name: summarise(self.counts[texts]) for name, texts in self.subsets().items()}

    def by_type(self) -> dict[str, Summary]:
        """Summarise each event type of `type_counts()`."""
        return {name: summarise(counts) for name, counts in self.type_counts().items()}

    def type_counts(self) -> dict[str, list[int]]:
        """Return each event type's tp, fp, fn for each metric, most gold pairs first.

        EAE covers the type's events; the other metrics cover the pairs that have it on either side.
        """
        texts: dict[str, tuple[list[Pairs], list[Pairs]]] = defaultdict(lambda: ([], []))
        for sides in zip(self.gold, self.predicted, strict=True):
            gold, predicted = map(_pairs_by_type, sides)
            for name in gold.keys() | predicted.keys():
                texts[name][0].append(gold[name])
                texts[name][1].append(predicted[name])
        totals = {}
        for name in sorted(texts, key=lambda name: (-sum(map(len, texts[name][0])), name)):
            counts = count_texts(*texts[name], self.scorer)
            type_gold, type_predicted = ([_only_type(name, t) for t in s] for s in texts[name])
            counts[:, EAE] = count_texts(type_gold, type_predicted, self.scorer)[:, EAE]
            totals[name] = counts.sum(axis=0).ravel().tolist()
        return totals


def count_types(
    gold: Sequence[Pairs], predicted: Sequence[Pairs], scorers: Iterable[str]
) -> dict[str, dict[str, list[int]]]:
    """Return `Scores.type_counts` under each of `scorers`."""
    return {scorer: Scores(gold, predicted, scorer).type_counts() for scorer in scorers}


def pair_subsets(gold_pairs: np.ndarray) -> dict[str, np.ndarray]:
    """Return masks of the texts with one, several and no gold pairs, from each text's count."""
    return {"single": gold_pairs == 1, "multi": gold_pairs > 1, "no_pair": gold_pairs == 0}


def _pairs_by_type(pairs: Pairs) -> dict[str, list[CausalPair]]:
    grouped = defaultdict(list)
    for pair in pairs:
        for name in {pair.cause.type, pair.effect.type}:
            grouped[name].append(pair)
    return grouped


def _only_type(name: str, pairs: Pairs) -> Pairs:
    """Remove the arguments of events of any other type."""

    def kept(event: Event) -> Event:
        return event if event.type == name else Event(event.type)

    return [CausalPair(kept(pair.cause), kept(pair.effect)) for pair in pairs]


def score_file(
    path: str | Path,
    dataset: str | Path | None = None,
    split: str | None = None,
    gold_file: str | Path | None = None,
    scorer: str = "strict",
) -> Scores:
    """Score a prediction file against a dataset's split or a gold file, as `ece-bench score`."""
    refuse_split_of_file(split, gold_file)
    predictions = read_predictions(path)
    gold = Gold.load(dataset, split, gold_file, scorer)
    pairs = [example.pairs for example in gold.examples]
    return Scores(pairs, align(gold.examples, predictions, path), scorer, gold)
