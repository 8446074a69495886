"""The three-step decoding strategy (section 4.2 and appendix A)."""

from collections.abc import Mapping, Sequence
from itertools import product

from dualcor.tagging import INTER, INTRA, Tag
from ece_bench.nn import Instance, Span, TokenEvent, TokenPair
from ece_bench.nn.spans import decode_spans
from ece_bench.schema import CAUSE, EFFECT

# One event type's row of a table: its Intra spans and its Inter spans.
GridRow = dict[int, list[Span]]


def decode(
    tags: Mapping[Tag, float], instance: Instance, correlations: Sequence[int] = (INTRA, INTER)
) -> list[TokenPair]:
    """Decode tags into pairs. A pair's probability is the mean of its arguments' probabilities."""
    # Step 1, argument span decoding: match each start with the nearest end of the same tag and row.
    spans = decode_spans(
        ((tag.table, tag.type, tag.correlation), tag.role, tag.boundary, tag.token, probability)
        for tag, probability in tags.items()
    )

    # Step 2, event structure decoding: the spans of one row make one candidate event.
    tables: tuple[dict[int, GridRow], dict[int, GridRow]] = ({}, {})
    for (table, event_type, correlation), row_spans in sorted(spans.items()):
        tables[table].setdefault(event_type, {INTRA: [], INTER: []})[correlation] = row_spans

    # Step 3, causality pair decoding: as in the authors' code, one confirmed argument on either
    # side makes a pair.
    pairs = []
    for (cause_type, cause_row), (effect_type, effect_row) in product(
        tables[CAUSE].items(), tables[EFFECT].items()
    ):
        cause = _arguments(cause_row, effect_row, instance, correlations)
        effect = _arguments(effect_row, cause_row, instance, correlations)
        if not (cause or effect):
            continue
        probability = sum(span.probability for span in cause + effect) / len(cause + effect)
        pairs.append(
            TokenPair(TokenEvent(cause_type, cause), TokenEvent(effect_type, effect), probability)
        )
    return pairs


def _arguments(
    own: GridRow, other: GridRow, instance: Instance, correlations: Sequence[int]
) -> tuple[Span, ...]:
    """Return an event's arguments: the spans that are Intra in `own` and Inter in `other`.

    They are matched by role and string, so the two tables may tag different occurrences.
    """
    if INTER not in correlations:
        return tuple(own[INTRA])
    if INTRA not in correlations:
        return tuple(other[INTER])
    confirmed = instance.best_occurrences(other[INTER])
    return tuple(
        span._replace(probability=min(span.probability, confirmed[key].probability))
        for span in own[INTRA]
        if (key := (span.role, instance.string(span))) in confirmed
    )
