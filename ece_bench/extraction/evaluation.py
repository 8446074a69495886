"""The figures in the shipped model's card: dev scores, and held-out sentences."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ece_bench.data.dataset import Dataset
from ece_bench.extraction.calibration import calibration_error, outcomes_of
from ece_bench.extraction.extractor import Extractor
from ece_bench.extraction.held_out import held_out, held_out_statements
from ece_bench.helpers.progress import Progress, no_progress
from ece_bench.metrics import count_texts, summarise
from ece_bench.schema import CausalPair, Example, in_stored_order

WRAP_WIDTH = 40


@dataclass(frozen=True)
class Evaluation:
    """What `evaluate` measures. Each tuple counts the sentences that pass, and all of them."""

    # Dev ECE F1 by scorer, with texts read as in the benchmark, as in `ece-bench predict`, and as
    # there after wrapping them.
    as_benchmark: dict[str, float]
    as_extraction: dict[str, float]
    wrapped: dict[str, float]
    calibration_error: float
    # The plain statements of each topic, and the denials, that get no pair.
    without_pair: dict[str, tuple[int, int]]
    denials: tuple[int, int]
    # The causal sentences with a negation that get a pair, and those with two links that get both.
    with_negation: tuple[int, int]
    two_links: tuple[int, int]

    def lines(self) -> Iterable[str]:
        """Yield the figures as lines to print."""
        for scorer, f1 in self.as_benchmark.items():
            yield (
                f"Dev ECE F1, {scorer}: {f1:.2f} ({self.as_extraction[scorer]:.2f} sentence by "
                f"sentence, {self.wrapped[scorer]:.2f} wrapped at {WRAP_WIDTH} characters)"
            )
        yield f"Calibration error on dev: {self.calibration_error:.1f} points"
        counts = {f"statements with no pair, {k}": v for k, v in self.without_pair.items()} | {
            "denials with no pair": self.denials,
            "causal sentences with a negation that get a pair": self.with_negation,
            "sentences with two links that get both": self.two_links,
        }
        yield from (f"Held-out {name}: {n}/{total}" for name, (n, total) in counts.items())


def evaluate(
    extractor: Extractor, data: Dataset, *, first_segment: bool, progress: Progress = no_progress
) -> Evaluation:
    """Score `extractor` on dev and on the held-out sentences."""
    texts = [example.unlabelled() for example in data.as_read("dev", first_segment=first_segment)]
    gold = [example.pairs for example in data.dev]

    def dev_f1(predicted: list[Any]) -> dict[str, float]:
        return {s: summarise(count_texts(gold, predicted, s))["ece"]["f1"] for s in data.scorers}

    def with_pair(sentences: list[str], wanted: bool) -> tuple[int, int]:
        return sum(bool(r.pairs) == wanted for r in extractor.stream(sentences)), len(sentences)

    extracted = [result.pairs for result in extractor.stream(texts, progress)]
    wrapped = ("\n".join(re.findall(f".{{1,{WRAP_WIDTH}}}", text.text)) for text in texts)
    rows = [line.split("\t") for line in held_out("two-links.tsv")]
    results = zip(extractor.stream(row[0] for row in rows), rows, strict=True)
    return Evaluation(
        dev_f1([in_stored_order(pairs) for pairs in extractor.adapter.predict(texts)]),
        dev_f1(extracted),
        dev_f1([result.pairs for result in extractor.stream(wrapped, progress)]),
        calibration_error([o for text in map(outcomes_of, gold, extracted) for o in text]),
        {topic: with_pair(group, False) for topic, group in held_out_statements().items()},
        with_pair(held_out("denials.txt"), False),
        with_pair(held_out("causal-with-negation.txt"), True),
        (sum(_has_both_links(result, row[1:]) for result, row in results), len(rows)),
    )


def _has_both_links(result: Example, products: list[str]) -> bool:
    """Whether each link has a pair that names its two products, and neither of the other link's."""

    def named(pair: CausalPair) -> tuple[frozenset[str], ...]:
        return tuple(
            frozenset(
                p for p in products if any(_is_product(a.text, p, products) for a in e.arguments)
            )
            for e in pair.events
        )

    links = {tuple(frozenset([p]) for p in link) for link in (products[:2], products[2:])}
    return links <= set(map(named, result.pairs))


def _is_product(argument: str, product: str, products: list[str]) -> bool:
    """An argument that is not exactly one of `products` stands for any that it overlaps."""
    return argument == product or (
        argument not in products and (product in argument or argument in product)
    )
