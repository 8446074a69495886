"""Kinds of error, after section 7.3 of the paper, and confusions between event types."""

from collections import Counter, defaultdict
from itertools import product

from ece_bench.metrics.counts import Pairs
from ece_bench.metrics.strict import argument_set, items, whole_pairs
from ece_bench.schema import CausalPair

ERROR_KINDS = ("wrong_type_pair", "redundant_arguments", "missing_arguments", "wrong_link")
# The type and the (role, text) arguments of a pair's cause and effect.
_Events = list[tuple[str, set[tuple[str, str]]]]


def error_kinds(gold_pairs: Pairs, predicted_pairs: Pairs) -> set[str]:
    """Return one text's kinds of error: empty if and only if the `pair` metric finds none.

    Arguments are compared only within type pairs that are both gold and predicted, so a missed or
    spurious type pair is not also counted as an argument error.
    """
    _, gold_types, gold_items = items(gold_pairs)
    _, predicted_types, predicted_items = items(predicted_pairs)
    shared = set(gold_types) & set(predicted_types)
    gold = Counter(item for item in gold_items if item[:2] in shared)
    predicted = Counter(item for item in predicted_items if item[:2] in shared)
    found = (Counter(gold_types) != Counter(predicted_types), predicted - gold, gold - predicted)
    differ = Counter(whole_pairs(gold_pairs)) != Counter(whole_pairs(predicted_pairs))
    wrong_link = differ and (not any(found) or _crosses_links(gold_pairs, predicted_pairs))
    return {
        kind for kind, present in zip(ERROR_KINDS, (*found, wrong_link), strict=True) if present
    }


def _crosses_links(gold: Pairs, predicted: Pairs) -> bool:
    """Whether a predicted pair has only gold arguments, but no one gold pair has them all."""
    holders = defaultdict(set)
    for number, pair in enumerate(gold):
        for argument in pair.argument_strings:
            holders[pair.types, argument].add(number)
    found = ([holders[p.types, argument] for argument in p.argument_strings] for p in predicted)
    return any(sets and all(sets) and not set.intersection(*sets) for sets in found)


def type_confusions(gold_pairs: Pairs, predicted_pairs: Pairs) -> list[tuple[str, str]]:
    """Return (gold type, predicted type) for each event that was given the wrong type.

    Pairs are matched one to one, first by equal types and then by shared arguments. An unmatched
    pair is missed or spurious, and is not a confusion.
    """
    if Counter(p.types for p in gold_pairs) == Counter(p.types for p in predicted_pairs):
        return []
    gold, predicted = (
        sorted(map(_events, pairs), key=_sort_key) for pairs in (gold_pairs, predicted_pairs)
    )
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
            events = zip(gold[g], predicted[p], strict=True)
            confusions += [(a, b) for (a, _), (b, _) in events if a != b]
    return confusions


def _events(pair: CausalPair) -> _Events:
    return [(event.type, argument_set(event)) for event in pair.events]


def _sort_key(events: _Events) -> list[tuple[str, list[tuple[str, str]]]]:
    """Order pairs by content, so that ties do not depend on the input order."""
    return [(name, sorted(arguments)) for name, arguments in events]


def _similarity(gold: _Events, predicted: _Events) -> tuple[int, int]:
    """The number of equal types, and of shared arguments."""
    (gold_cause, gold_effect), (cause, effect) = gold, predicted
    return (
        (gold_cause[0] == cause[0]) + (gold_effect[0] == effect[0]),
        len(gold_cause[1] & cause[1]) + len(gold_effect[1] & effect[1]),
    )
