"""The three-step decoding strategy (section 4.2 and appendix A)."""

from collections.abc import Mapping, Sequence
from itertools import product

from dualcor.tagging import INTER, INTRA, Tag
from ece_bench.nn import Instance, Span, TokenEvent, TokenPair
from ece_bench.nn.spans import decode_spans
from ece_bench.schema import CAUSE, EFFECT

# Correlation -> the spans tagged so in one row of one table.
GridRow = dict[int, list[Span]]


def decode(
    tags: Mapping[Tag, float], instance: Instance, correlations: Sequence[int] = (INTRA, INTER)
) -> list[TokenPair]:
    """Pairs from tags and their probabilities. A pair's is the mean of its arguments'."""
    # Step 1, argument span decoding: each start takes the nearest end of its kind in its row.
    spans = decode_spans(
        ((tag.table, tag.type, tag.correlation), tag.role, tag.boundary, tag.token, probability)
        for tag, probability in tags.items()
    )

    # Step 2, event structure decoding: the spans of one row make one candidate event.
    tables: tuple[dict[int, GridRow], dict[int, GridRow]] = ({}, {})
    for (table, event_type, correlation), found in sorted(spans.items()):
        tables[table].setdefault(event_type, {INTRA: [], INTER: []})[correlation] = found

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
    """An event's arguments: those Intra in its own row and Inter in the other table's.

    They are matched by role and string, so the two tables may tag different occurrences.
    """
    if INTER not in correlations:
        return tuple(own[INTRA])
    if INTRA not in correlations:
        return tuple(other[INTER])
    likeliest_last = sorted(other[INTER], key=lambda span: span.probability)
    confirmed = {(span.role, instance.string(span)): span.probability for span in likeliest_last}
    return tuple(
        span._replace(probability=min(span.probability, confirmed[key]))
        for span in own[INTRA]
        if (key := (span.role, instance.string(span))) in confirmed
    )
