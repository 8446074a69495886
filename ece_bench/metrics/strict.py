"""The paper's definition of the metrics, independent of order."""

from collections import Counter
from collections.abc import Sequence

from ece_bench.schema import CausalPair, Event

Item = tuple[str, ...]
Counts = tuple[int, int, int]


def argument_set(event: Event) -> set[tuple[str, str]]:
    return {(argument.role, argument.text) for argument in event.arguments}


def items(pairs: Sequence[CausalPair]) -> tuple[list[Item], list[Item], list[Item]]:
    """What EAE, CET and ECE count in one text."""
    eae: list[Item] = []
    cet: list[Item] = []
    ece: list[Item] = []
    for pair in pairs:
        cause, effect = pair.cause.type, pair.effect.type
        cet.append((cause, effect))
        for side, event in (("cause", pair.cause), ("effect", pair.effect)):
            for role, text in argument_set(event):
                eae.append((event.type, role, text))
                ece.append((cause, effect, side, role, text))
    return eae, cet, ece


def match(gold: Sequence[object], predicted: Sequence[object]) -> Counts:
    """True positives (the multiset intersection), false positives and false negatives."""
    common = set(gold).intersection(predicted)
    hits = len(common)
    # Multisets are slow, and matter only when both sides repeat an item.
    if common and len(set(gold)) < len(gold) and len(set(predicted)) < len(predicted):
        hits = (Counter(gold) & Counter(predicted)).total()
    return hits, len(predicted) - hits, len(gold) - hits


def count(gold: Sequence[CausalPair], predicted: Sequence[CausalPair]) -> list[Counts]:
    return list(map(match, items(gold), items(predicted)))
