"""What annotation tools share: labelled spans, and directed links that become pairs."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Literal, NamedTuple

from ece_bench.data.dataset import label_key
from ece_bench.data.formats.link_labels import NOT_CAUSAL, UNLABELLED
from ece_bench.data.problems import RecordError, SourceRecord, short_repr
from ece_bench.schema import UNTYPED, Argument, CausalPair, Event, span_event

DENIED = "links that the annotation denies"
HALF_MADE = "links that lack a cause, an effect or a direction"
UNLINKED = "spans and events that are in no link"

# Span labels that say which side a span is on, or nothing at all, and so are no event types.
CAUSES, EFFECTS = {"cause", "reason", "原因"}, {"effect", "result", "consequence", "结果"}
_NOT_TYPES = CAUSES | EFFECTS | {"argument", "span", "event", "entity", ""}
# Relation labels whose arrow points from the effect to the cause.
_BACKWARD = re.compile(
    r"(ed|cause)[\W_]*by$|from$|due[\W_]*to|because|(result|effect|consequence)s?[\W_]*of$"
    r"|^(effect|has)[\W_]*cause$|\(e2, ?e1\)$"
)
# Span labels of the word that marks a link, such as "because", which is neither of its sides.
_SIGNALS = {"signal", "connective", "cue"}

Offsets = tuple[int, int]


class Link(NamedTuple):
    """An arrow between two annotations, which are given by their ids."""

    source: str
    target: str
    labels: tuple[str, ...]
    # An "arrow" runs from source to target. With "named", the tool calls the source the cause.
    direction: Literal["arrow", "named", "none"] = "arrow"
    is_denied: bool = False


def add_links(record: SourceRecord, events: Mapping[str, Event], links: Sequence[Link]) -> None:
    """Give `record` a pair for each whole link. An event's type is its label in the tool."""
    pairs, relations, left_out = [], [], list(record.left_out)
    for link in links:
        labels = link.labels or (UNLABELLED,)
        source, target = events.get(link.source), events.get(link.target)
        if source is None or target is None or link.source == link.target:
            left_out.append((HALF_MADE, labels[0]))
        elif link.is_denied or re.search(NOT_CAUSAL, f"{source.type}|{target.type}".lower()):
            left_out.append((DENIED, labels[0]))
        elif (is_backward := _is_backward(link, source, target)) is None:
            left_out.append((HALF_MADE, labels[0]))
        else:
            cause, effect = (target, source) if is_backward else (source, target)
            pairs.append(CausalPair(_typed(cause), _typed(effect)))
            relations.append(labels)
    linked = {end for link in links for end in (link.source, link.target)}
    left_out += [(UNLINKED, event.type) for id, event in events.items() if id not in linked]
    record.pairs, record.relations, record.left_out = tuple(pairs), tuple(relations), (*left_out,)


def _is_backward(link: Link, first: Event, second: Event) -> bool | None:
    """Spans labelled cause and effect decide, then the relation's label. None if nothing does."""
    source, target = label_key(first.type), label_key(second.type)
    if link.direction == "named" or (source in CAUSES and target in EFFECTS):
        return False
    if source in EFFECTS and target in CAUSES:
        return True
    if {source, target} & _SIGNALS and {source, target} & (CAUSES | EFFECTS):
        return None
    if link.direction == "arrow":
        return any(_BACKWARD.search(label.lower()) for label in link.labels)
    return None


def _typed(event: Event) -> Event:
    return (
        Event(UNTYPED.types[0], event.arguments) if label_key(event.type) in _NOT_TYPES else event
    )


def span_arguments(text: str, spans: Iterable[Offsets]) -> tuple[Argument, ...]:
    """Return an argument for each fragment of a span. Fragments parted only by spaces are one."""
    merged: list[Offsets] = []
    for start, end in sorted(spans):
        if not (0 <= start < end <= len(text) and text[start:end].strip()):
            raise RecordError(f"the span {start}:{end} is empty, or lies outside its text.")
        if merged and not text[merged[-1][1] : start].strip():
            start, end = merged[-1][0], max(end, merged.pop()[1])
        merged.append((start, end))
    return tuple(span_event(text, *span).arguments[0] for span in merged)


def located(text: str, spans: Sequence[Offsets], quoted: str) -> tuple[Argument, ...]:
    """Return the arguments at `spans`, counted in whichever way gives the string `quoted`."""
    wanted = "".join(quoted.split())
    for convert in _COUNTINGS:
        moved = [(convert(text, start), convert(text, end)) for start, end in spans]
        found = "".join(text[start:end] for start, end in moved)
        # Label Studio writes a line break in a span as a backslash and an n.
        if wanted in ("".join(found.split()), "".join(found.replace("\n", "\\n").split())):
            return span_arguments(text, moved)
    start, end = spans[0][0], spans[-1][1]
    raise RecordError(
        f"the span {short_repr(quoted)} disagrees with its offsets: "
        f"{start}:{end} is {short_repr(text[start:end])}."
    )


def from_utf16(text: str, offset: int) -> int:
    """Convert an offset from a browser, which counts an emoji as two characters."""
    return _from_units(text, offset, False)


def _from_units(text: str, offset: int, is_crlf: bool) -> int:
    return bisect_left(_unit_starts(text, is_crlf), offset)


@lru_cache(maxsize=2)
def _unit_starts(text: str, is_crlf: bool) -> list[int]:
    sizes = (1 + (c == "\n" if is_crlf else c > "\uffff") for c in text)
    return list(accumulate(sizes, initial=0))


# Tools count code points, UTF-16 units, Windows line ends as two, or a byte-order mark as one.
_COUNTINGS: tuple[Callable[[str, int], int], ...] = (
    lambda text, offset: offset,
    from_utf16,
    lambda text, offset: _from_units(text, offset, True),
    lambda text, offset: offset - 1,
    lambda text, offset: _from_units(text, offset - 1, True),
)
