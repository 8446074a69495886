"""The `released` scorer: it reproduces the authors' counts, including their flaw in EAE."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from ece_bench.data.formats.ccks import split_arguments
from ece_bench.metrics.strict import Counts, match
from ece_bench.schema import CausalPair, Event

# The arguments of an event or a pair, by (position of the event, role).
Fields = dict[tuple[int, str], list[str]]
# An event or a pair: its types and its arguments.
Unit = tuple[tuple[str, ...], Fields]


def count(gold: Sequence[CausalPair], predicted: Sequence[CausalPair]) -> list[Counts]:
    """Return one text's (tp, fp, fn) for EAE, CET and ECE."""
    gold_pairs, predicted_pairs = ([_unit(*p.events) for p in side] for side in (gold, predicted))
    gold_events, predicted_events = (
        [_unit(event) for pair in side for event in pair.events] for side in (gold, predicted)
    )
    return [
        _count_arguments(_match_units(gold_events, predicted_events), recount_misses=True),
        match([types for types, _ in gold_pairs], [types for types, _ in predicted_pairs]),
        _count_arguments(_match_units(gold_pairs, predicted_pairs), recount_misses=False),
    ]


def _unit(*events: Event) -> Unit:
    fields: Fields = {}
    for position, event in enumerate(events):
        for argument in event.arguments:
            # The authors split fields at commas, so an argument with a comma counts as two.
            for text in split_arguments(argument.text):
                fields.setdefault((position, argument.role), []).append(text)
    return tuple(event.type for event in events), fields


def _match_units(gold: list[Unit], predicted: list[Unit]) -> Iterator[tuple[Fields, Fields]]:
    """Match each prediction greedily to a gold unit of the same types, and yield their fields.

    An unmatched unit, gold or predicted, is yielded with empty fields as its partner.
    """
    unmatched = defaultdict(list)
    for types, fields in gold:
        unmatched[types].append(fields)
    for types, fields in predicted:
        # Take the gold unit with the fewest unequal fields, and the first on a tie.
        unequal = [
            sum(other.get(key) != fields.get(key) for key in other.keys() | fields.keys())
            for other in unmatched[types]
        ]
        yield unmatched[types].pop(unequal.index(min(unequal))) if unequal else {}, fields
    yield from ((fields, {}) for rest in unmatched.values() for fields in rest)


def _count_arguments(matches: Iterable[tuple[Fields, Fields]], *, recount_misses: bool) -> Counts:
    tp = fp = fn = 0
    for gold, predicted in matches:
        for key in gold.keys() | predicted.keys():
            unmatched, missing = Counter(gold.get(key, ())), len(gold.get(key, ()))
            for text in predicted.get(key, ()):
                if unmatched[text]:
                    unmatched[text] -= 1
                    tp, missing = tp + 1, missing - 1
                else:
                    fp += 1
                if recount_misses:  # The flaw: misses are added after every predicted argument.
                    fn += missing
            if not (recount_misses and key in predicted):
                fn += missing
    return tp, fp, fn
