"""The counts of the authors' released scorer, its flaw in EAE included."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from ece_bench.data.formats.ccks import split_arguments
from ece_bench.metrics.strict import Counts, match
from ece_bench.schema import CausalPair, Event

# The role fields of an event or a pair, by (position of the event, role), and its types.
Fields = dict[tuple[int, str], list[str]]
Unit = tuple[tuple[str, ...], Fields]


def count(gold: Sequence[CausalPair], predicted: Sequence[CausalPair]) -> list[Counts]:
    gold_pairs, predicted_pairs = ([_unit(*p.events) for p in side] for side in (gold, predicted))
    gold_events, predicted_events = (
        [_unit(event) for pair in side for event in pair.events] for side in (gold, predicted)
    )
    return [
        _count_arguments(_claims(gold_events, predicted_events), recount_misses=True),
        match([types for types, _ in gold_pairs], [types for types, _ in predicted_pairs]),
        _count_arguments(_claims(gold_pairs, predicted_pairs), recount_misses=False),
    ]


def _unit(*events: Event) -> Unit:
    fields: Fields = {}
    for position, event in enumerate(events):
        for argument in event.arguments:
            # That scorer reads comma-joined fields, so to it an argument with a comma is two.
            for text in split_arguments(argument.text):
                fields.setdefault((position, argument.role), []).append(text)
    return tuple(event.type for event in events), fields


def _claims(gold: list[Unit], predicted: list[Unit]) -> Iterator[tuple[Fields, Fields]]:
    """Gold and predicted fields side by side; what is unclaimed faces no fields."""
    unclaimed = defaultdict(list)
    for types, fields in gold:
        unclaimed[types].append(fields)
    for types, fields in predicted:
        # The most equal fields is the fewest unequal ones; index takes the first on a tie.
        unequal = [
            sum(other.get(key) != fields.get(key) for key in other.keys() | fields.keys())
            for other in unclaimed[types]
        ]
        yield unclaimed[types].pop(unequal.index(min(unequal))) if unequal else {}, fields
    yield from ((fields, {}) for rest in unclaimed.values() for fields in rest)


def _count_arguments(claims: Iterable[tuple[Fields, Fields]], *, recount_misses: bool) -> Counts:
    tp = fp = fn = 0
    for gold, predicted in claims:
        for key in gold.keys() | predicted.keys():
            unmatched, missing = Counter(gold.get(key, ())), len(gold.get(key, ()))
            for text in predicted.get(key, ()):
                if unmatched[text]:
                    unmatched[text] -= 1
                    tp, missing = tp + 1, missing - 1
                else:
                    fp += 1
                if recount_misses:  # The flaw: they are added after each predicted argument.
                    fn += missing
            if not (recount_misses and key in predicted):
                fn += missing
    return tp, fp, fn
