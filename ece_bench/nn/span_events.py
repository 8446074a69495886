"""Data in which each event is one span, so that one text may hold many pairs of the same types."""

from collections.abc import Iterable, Sequence

from ece_bench.nn.instances import Instance, Span, TokenEvent, TokenPair
from ece_bench.nn.spans import overlap


def has_span_events(instances: Sequence[Instance]) -> bool:
    """Whether nearly all events have one argument. A few may be discontinuous, or cut off."""
    sizes = [len(event.spans) for i in instances for pair in i.pairs for event in pair.events]
    return sizes.count(1) >= 0.9 * len(sizes)


def split_events(events: Iterable[TokenEvent]) -> dict[TokenEvent, float]:
    """Make an event of each span, and map it to that span's probability.

    The new event's own span has a probability of 1: it is kept whenever its pair is.
    """
    found: dict[TokenEvent, float] = {}
    for event in events:
        for span in event.spans:
            alone = TokenEvent(event.type, (span._replace(probability=1.0),))
            found[alone] = max(found.get(alone, 0.0), span.probability)
    return found


def split_pairs(pairs: Iterable[TokenPair]) -> list[TokenPair]:
    """Pair each span of a cause with each span of its effect, at their lowest probability."""
    split = (
        TokenPair(cause, effect, min(pair.probability, p_cause, p_effect), pair.triggers)
        for pair in pairs
        for cause, p_cause in split_events([pair.cause]).items()
        for effect, p_effect in split_events([pair.effect]).items()
    )
    return list(dict.fromkeys(split))


def without_rivals(pairs: Iterable[TokenPair]) -> list[TokenPair]:
    """Keep only the most probable of the pairs whose causes overlap and whose effects overlap.

    A pair whose cause overlaps its own effect is two readings of one span, and is dropped too.
    """

    def collide(first: TokenEvent, second: TokenEvent) -> bool:
        return overlap(first.spans[0], second.spans[0])

    kept: list[TokenPair] = []
    for pair in sorted(pairs, key=lambda pair: -pair.probability):
        has_rival = any(all(map(collide, pair.events, other.events)) for other in kept)
        if not (has_rival or collide(*pair.events)):
            kept.append(pair)
    return kept


def nesting_layers(span_events: bool) -> int:
    """Return the layers of tags that a tagger needs, as one link's span may lie inside another's.

    Two layers hold the spans of over 99% of the Causal News Corpus's pairs.
    """
    return 2 if span_events else 1


def in_layers[Key](spans: Iterable[tuple[Key, Span]], layers: int) -> list[list[tuple[Key, Span]]]:
    """Put each span in the first layer where it overlaps none, longer spans first.

    The last layer takes all that are left. With one layer, the order is unchanged.
    """
    rest, filled = list(spans), []
    for _ in range(layers - 1):
        longest_first = sorted(rest, key=lambda item: item[1].first - item[1].last)
        layer: list[tuple[Key, Span]] = []
        rest = []
        for item in longest_first:
            is_free = not any(overlap(item[1], other) for _, other in layer)
            (layer if is_free else rest).append(item)
        filled.append(layer)
    return [*filled, rest]
