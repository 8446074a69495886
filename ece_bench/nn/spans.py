"""The span decoder: from scored token boundaries to spans."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeVar

from ece_bench.nn.instances import Span

START, END = 0, 1
Key = TypeVar("Key", bound=tuple[int, ...])
# Token -> the probability that a span starts (or ends) there.
Boundaries = Mapping[int, float]
Rule = Callable[[Boundaries, Boundaries], Iterator[tuple[int, int]]]


def nearest_end(starts: Boundaries, ends: Boundaries) -> Iterator[tuple[int, int]]:
    """Each start takes the nearest end that is not before it (Wei et al., 2020)."""
    lasts = sorted(ends)
    for first in sorted(starts):
        if (nearest := bisect_left(lasts, first)) < len(lasts):
            yield first, lasts[nearest]


def most_probable(starts: Boundaries, ends: Boundaries) -> Iterator[tuple[int, int]]:
    """The likeliest of a run of starts takes the likeliest of the run of ends that follows
    (Yang et al., 2019, algorithm 1)."""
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


def decode_spans(
    tags: Iterable[tuple[Key, int, int, int, float]], rule: Rule = nearest_end
) -> dict[Key, list[Span]]:
    """Spans under each key, from tags `(key, role, START or END, token, probability)`.

    A span is as probable as the less probable of its tagged boundaries.
    """
    rows: dict[tuple[Key, int], tuple[dict[int, float], dict[int, float]]]
    rows = defaultdict(lambda: ({}, {}))
    for key, role, boundary, token, probability in tags:
        rows[key, role][boundary][token] = probability
    spans = defaultdict(list)
    for (key, role), (starts, ends) in rows.items():
        for first, last in rule(starts, ends):
            spans[key].append(Span(role, first, last, min(starts[first], ends.get(last, 1.0))))
    return dict(spans)


def without_overlaps(spans: Iterable[Span]) -> tuple[Span, ...]:
    """Overlapping spans of one role are rival readings of one argument; the likeliest stands."""
    kept: list[Span] = []
    for span in sorted(spans, key=lambda span: -span.probability):
        rivals = (other for other in kept if other.role == span.role)
        if all(other.last < span.first or span.last < other.first for other in rivals):
            kept.append(span)
    return tuple(kept)
