"""The span decoder: from scored token boundaries to spans."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping

from ece_bench.nn.instances import Span

START, END = 0, 1
# Token -> the probability that a span starts (or ends) there.
Boundaries = Mapping[int, float]
# Matches starts with ends, and yields each span's first and last token.
Rule = Callable[[Boundaries, Boundaries], Iterator[tuple[int, int]]]


def nearest_end(starts: Boundaries, ends: Boundaries) -> Iterator[tuple[int, int]]:
    """Match each start with the nearest end at or after it (Wei et al., 2020)."""
    lasts = sorted(ends)
    for first in sorted(starts):
        if (nearest := bisect_left(lasts, first)) < len(lasts):
            yield first, lasts[nearest]


def most_probable(starts: Boundaries, ends: Boundaries) -> Iterator[tuple[int, int]]:
    """Match the most probable of consecutive starts with the most probable of the next ends.

    This is algorithm 1 of Yang et al. (2019).
    """
    first = last = None
    for token in sorted({*starts, *ends}):
        if token in starts:
            if first is not None and last is not None:
                yield first, last
                first = last = None
            if first is None or starts[token] > starts[first]:
                first = token
        if token in ends and first is not None and (last is None or ends[token] > ends[last]):
            last = token
    if first is not None and last is not None:
        yield first, last


def decode_spans[Key: Hashable](
    tags: Iterable[tuple[Key, int, int, int, float]], rule: Rule = nearest_end
) -> dict[Key, list[Span]]:
    """Decode tags `(key, role, START or END, token, probability)` into each key's spans.

    `rule` matches the starts and ends that share a key and a role. A span's probability is the
    lower of its boundaries' probabilities.
    """
    boundaries: dict[tuple[Key, int], tuple[dict[int, float], dict[int, float]]]
    boundaries = defaultdict(lambda: ({}, {}))
    for key, role, boundary, token, probability in tags:
        boundaries[key, role][boundary][token] = probability
    spans = defaultdict(list)
    for (key, role), (starts, ends) in boundaries.items():
        for first, last in rule(starts, ends):
            spans[key].append(Span(role, first, last, min(starts[first], ends.get(last, 1.0))))
    return dict(spans)


def overlap(first: Span, second: Span) -> bool:
    """Whether two spans share a token."""
    return first.first <= second.last and second.first <= first.last


def without_overlaps(spans: Iterable[Span]) -> tuple[Span, ...]:
    """Keep only the most probable of overlapping spans that have the same role."""
    kept: list[Span] = []
    for span in sorted(spans, key=lambda span: -span.probability):
        if not any(other.role == span.role and overlap(span, other) for other in kept):
            kept.append(span)
    return tuple(kept)
