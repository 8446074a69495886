"""The kinds of error in section 7.3 of the paper, and confusions between event types."""

from collections import Counter
from itertools import product

from ece_bench.metrics.counts import Pairs
from ece_bench.metrics.strict import argument_set, items
from ece_bench.schema import CausalPair

ERROR_KINDS = ("wrong_type_pair", "redundant_arguments", "missing_arguments")


def error_kinds(gold_pairs: Pairs, predicted_pairs: Pairs) -> set[str]:
    """Return one text's kinds of error: empty if and only if strict CET and ECE find none.

    Arguments are compared only within type pairs that are both gold and predicted, so a missed or
    spurious type pair is not also counted as an argument error.
    """
    _, gold_types, gold_items = items(gold_pairs)
    _, predicted_types, predicted_items = items(predicted_pairs)
    shared = set(gold_types) & set(predicted_types)
    gold = Counter(item for item in gold_items if item[:2] in shared)
    predicted = Counter(item for item in predicted_items if item[:2] in shared)
    found = (Counter(gold_types) != Counter(predicted_types), predicted - gold, gold - predicted)
    return {kind for kind, present in zip(ERROR_KINDS, found, strict=True) if present}


def type_confusions(gold_pairs: Pairs, predicted_pairs: Pairs) -> list[tuple[str, str]]:
    """Return (gold type, predicted type) for each event that was given the wrong type.

    Pairs are matched one to one, first by equal types and then by shared arguments. An unmatched
    pair is missed or spurious, and is not a confusion.
    """
    gold, predicted = (sorted(pairs, key=_sort_key) for pairs in (gold_pairs, predicted_pairs))
    candidates = sorted(
        product(range(len(gold)), range(len(predicted))),
        key=lambda match: _similarity(gold[match[0]], predicted[match[1]]),
        reverse=True,
    )
    free_gold, free_predicted = set(range(len(gold))), set(range(len(predicted)))
    confusions = []
    for g, p in candidates:
        if g in free_gold and p in free_predicted:
            free_gold.remove(g)
            free_predicted.remove(p)
            events = zip(gold[g].events, predicted[p].events, strict=True)
            confusions += [(a.type, b.type) for a, b in events if a.type != b.type]
    return confusions


def _sort_key(pair: CausalPair) -> list[tuple[str, list[tuple[str, str]]]]:
    """Order pairs by content, so that ties do not depend on the input order."""
    return [(event.type, sorted(argument_set(event))) for event in pair.events]


def _similarity(gold: CausalPair, predicted: CausalPair) -> tuple[int, int]:
    events = list(zip(gold.events, predicted.events, strict=True))
    return (
        sum(a.type == b.type for a, b in events),
        sum(len(argument_set(a) & argument_set(b)) for a, b in events),
    )
