"""The `strict` scorer: the paper's definition of the metrics, independent of order."""

from collections import Counter
from collections.abc import Hashable, Sequence

from ece_bench.schema import CausalPair, Event

Item = tuple[str, ...]
Counts = tuple[int, int, int]


def argument_set(event: Event) -> set[tuple[str, str]]:
    """Return the distinct (role, text) of an event's arguments."""
    return {(argument.role, argument.text) for argument in event.arguments}


def items(pairs: Sequence[CausalPair]) -> tuple[list[Item], list[Item], list[Item]]:
    """Return the items that EAE, CET and ECE count in one text."""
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
    """Return (tp, fp, fn), where the true positives are the multiset intersection."""
    common = set(gold).intersection(predicted)
    hits = len(common)
    # Multisets are slow, and matter only when both sides repeat an item.
    if common and len(set(gold)) < len(gold) and len(set(predicted)) < len(predicted):
        hits = (Counter(gold) & Counter(predicted)).total()
    return hits, len(predicted) - hits, len(gold) - hits


def whole_pairs(pairs: Sequence[CausalPair]) -> list[Hashable]:
    """Return the items that the `pair` metric counts: each pair's types and argument strings."""
    return [(pair.types, pair.argument_strings) for pair in pairs]


def count(gold: Sequence[CausalPair], predicted: Sequence[CausalPair]) -> list[Counts]:
    """Return one text's (tp, fp, fn) for EAE, CET, ECE and `pair`."""
    paper_metrics = map(match, items(gold), items(predicted))
    return [*paper_metrics, match(whole_pairs(gold), whole_pairs(predicted))]
