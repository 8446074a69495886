"""Scores overall, by the number of gold pairs in a text, and by event type."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ece_bench.data import read_predictions
from ece_bench.metrics.counts import METRICS, Pairs, count_texts, summarise
from ece_bench.metrics.gold import align, load_gold
from ece_bench.schema import CausalPair, Event

Summary = dict[str, dict[str, Any]]
EAE = METRICS.index("eae")


@dataclass(frozen=True)
class Scores:
    """Predictions beside their gold, text by text. Each summary has the shape of `score --json`."""

    gold: Sequence[Pairs]
    predicted: Sequence[Pairs]
    scorer: str = "strict"

    @cached_property
    def counts(self) -> np.ndarray:
        return count_texts(self.gold, self.predicted, self.scorer)

    def overall(self) -> Summary:
        return summarise(self.counts)

    def subsets(self) -> dict[str, np.ndarray]:
        return pair_subsets(np.array([len(pairs) for pairs in self.gold]))

    def by_subset(self) -> dict[str, Summary]:
        return {name: summarise(self.counts[texts]) for name, texts in self.subsets().items()}

    def by_type(self) -> dict[str, Summary]:
        """EAE over a type's events; CET and ECE over the pairs that have it on either side.

        The type with most gold pairs comes first.
        """
        texts: dict[str, tuple[list[Pairs], list[Pairs]]] = defaultdict(lambda: ([], []))
        for sides in zip(self.gold, self.predicted, strict=True):
            gold, predicted = map(_pairs_by_type, sides)
            for name in gold.keys() | predicted.keys():
                texts[name][0].append(gold[name])
                texts[name][1].append(predicted[name])
        summaries = {}
        for name in sorted(texts, key=lambda name: (-sum(map(len, texts[name][0])), name)):
            counts = count_texts(*texts[name], self.scorer)
            own_gold, own_predicted = ([_only(name, t) for t in side] for side in texts[name])
            counts[:, EAE] = count_texts(own_gold, own_predicted, self.scorer)[:, EAE]
            summaries[name] = summarise(counts)
        return summaries


def pair_subsets(gold_pairs: np.ndarray) -> dict[str, np.ndarray]:
    """From each text's number of gold pairs: which have one, several, and none."""
    return {"single": gold_pairs == 1, "multi": gold_pairs > 1, "no_pair": gold_pairs == 0}


def _pairs_by_type(pairs: Pairs) -> dict[str, list[CausalPair]]:
    grouped = defaultdict(list)
    for pair in pairs:
        for name in {pair.cause.type, pair.effect.type}:
            grouped[name].append(pair)
    return grouped


def _only(name: str, pairs: Pairs) -> Pairs:
    """The pairs without the arguments of events of any other type."""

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
    """`ece-bench score`."""
    predictions = read_predictions(path)
    gold = load_gold(dataset, split, gold_file, scorer)
    return Scores([example.pairs for example in gold], align(gold, predictions, path), scorer)
