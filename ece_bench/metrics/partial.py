"""The `partial` metric: whole pairs, matched one to one, with credit for overlapping arguments."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from ece_bench.data.language import words
from ece_bench.metrics.strict import Counts, argument_set
from ece_bench.schema import CausalPair, Event

# A bag of (role, word). The number tells repeats apart, so that a set can hold the bag.
Bag = frozenset[tuple[str, str, int]]


def count(gold: Sequence[CausalPair], predicted: Sequence[CausalPair]) -> Counts:
    """Return one text's (tp, fp, fn), where the true positives are a maximum matching.

    Two pairs may match if their types are equal and, on each side, the Dice coefficient of their
    bags of words is at least 0.5.
    """
    shared = {pair.types for pair in gold} & {pair.types for pair in predicted}
    candidates = defaultdict(list)
    for column, pair in enumerate(predicted):
        if pair.types in shared:
            candidates[pair.types].append((column, _bag(pair.cause), _bag(pair.effect)))
    partners = []
    for pair in (pair for pair in gold if pair.types in shared):
        cause, effect = _bag(pair.cause), _bag(pair.effect)
        others = candidates[pair.types]
        partners.append([i for i, c, e in others if _overlap(cause, c) and _overlap(effect, e)])
    hits = _maximum_matching(partners)
    return hits, len(predicted) - hits, len(gold) - hits


def _bag(event: Event) -> Bag:
    units = [
        (role, word)
        for role, text in argument_set(event)
        for word in words(text.casefold()) or [text]
    ]
    if len(set(units)) == len(units):  # The usual case, which is much faster without a Counter.
        return frozenset((*unit, 0) for unit in units)
    return frozenset((*unit, k) for unit, times in Counter(units).items() for k in range(times))


def _overlap(first: Bag, second: Bag) -> bool:
    """Whether the Dice coefficient is at least 0.5. Two empty bags overlap."""
    return 4 * len(first & second) >= len(first) + len(second)


def _maximum_matching(partners: list[list[int]]) -> int:
    """Return the size of a maximum matching, given the columns that each row may take."""
    columns = [column for row in partners for column in row]
    matched_rows = sum(map(bool, partners))
    # If no two rows want one column, or no row has a choice, the size is plain.
    if len(set(columns)) == len(columns) or matched_rows == len(columns):
        return min(matched_rows, len(set(columns)))

    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import maximum_bipartite_matching

    rows = [row for row, wanted in enumerate(partners) for _ in wanted]
    graph = csr_array(([True] * len(columns), (rows, columns)))
    return int((maximum_bipartite_matching(graph) >= 0).sum())
