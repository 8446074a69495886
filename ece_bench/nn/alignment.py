"""Between examples, in characters, and instances, in tokens. Long texts become windows."""

from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Sequence

from ece_bench.nn.instances import Instance, Span, TokenEvent, TokenPair
from ece_bench.nn.tokens import Tokenize, Tokens
from ece_bench.schema import Argument, CausalPair, Event, Labels, in_stored_order


class Aligner:
    def __init__(self, tokenize: Tokenize, labels: Labels, window: int) -> None:
        self.tokenize = tokenize
        self.labels = labels
        self.window = window
        self._types = {name: number for number, name in enumerate(labels.types)}
        self._roles = {name: number for number, name in enumerate(labels.roles)}

    def instances(self, text: str, gold: Sequence[CausalPair] = ()) -> list[Instance]:
        """Windows that overlap by half. A pair goes to those that hold most of its arguments."""
        tokens = self.tokenize(text)
        length, stride = len(tokens.ids), self.window // 2
        if not length:
            return []
        firsts = range(0, max(length - self.window, 0) + stride, stride)
        windows = [
            Instance(
                tokens.ids[first : first + self.window],
                tokens.starts[first : first + self.window],
                tokens.ends[first : first + self.window],
            )
            for first in firsts
        ]
        for pair in gold:
            if any(event.type not in self._types for event in pair.events):
                continue
            cause, effect = (self._token_event(event, tokens) for event in pair.events)
            # Only these windows can hold a span. A pair with none goes to the first.
            starts = (span.first // stride for span in (*cause.spans, *effect.spans))
            near = {number for start in starts for number in range(start - 2, start + 1)}
            views = {
                number: TokenPair(
                    self._shifted(cause, firsts[number]), self._shifted(effect, firsts[number])
                )
                for number in near or {0}
                if 0 <= number < len(windows)
            }
            held = {n: len(view.cause.spans) + len(view.effect.spans) for n, view in views.items()}
            for number, count in held.items():
                if count == max(held.values()):
                    windows[number].pairs += (views[number],)
        return windows

    def pairs(
        self, text: str, windows: Sequence[tuple[Instance, Sequence[TokenPair]]]
    ) -> list[CausalPair]:
        """A text's pairs from those of its windows. Argument text is a slice of the source."""
        pairs = [
            CausalPair(
                self._event(pair.cause, window, text),
                self._event(pair.effect, window, text),
                pair.probability,
            )
            for window, found in windows
            for pair in found
        ]
        return in_stored_order(_without_repeats(pairs) if len(windows) > 1 else pairs)

    def _token_event(self, event: Event, tokens: Tokens) -> TokenEvent:
        spans = (
            Span(
                self._roles[argument.role],
                bisect_right(tokens.ends, argument.start),
                bisect_left(tokens.starts, argument.end) - 1,
            )
            for argument in event.arguments
            if argument.start is not None
            and argument.end is not None
            and argument.role in self._roles
        )
        kept = dict.fromkeys(span for span in spans if span.first <= span.last)
        return TokenEvent(self._types[event.type], tuple(kept))

    def _shifted(self, event: TokenEvent, first: int) -> TokenEvent:
        spans = (
            Span(span.role, span.first - first, span.last - first)
            for span in event.spans
            if first <= span.first and span.last < first + self.window
        )
        return TokenEvent(event.type, tuple(spans))

    def _event(self, event: TokenEvent, window: Instance, text: str) -> Event:
        # A string is one argument however often it is found; its likeliest occurrence stands.
        arguments: dict[tuple[int, str], Argument] = {}
        for span in sorted(event.spans, key=lambda span: -span.probability):
            start, end = window.starts[span.first], window.ends[span.last]
            if start < end and self.labels.roles:
                argument = Argument(self.labels.roles[span.role], text[start:end], start, end)
                arguments.setdefault((span.role, argument.text), argument)
        return Event(self.labels.types[event.type], tuple(arguments.values()))


def _without_repeats(pairs: list[CausalPair]) -> list[CausalPair]:
    """Drops a pair that another window found too, whole or with more arguments."""

    def items(pair: CausalPair) -> list[Hashable]:
        return [pair.types, *((pair.types, argument) for argument in pair.argument_strings)]

    kept = []
    holders: dict[Hashable, set[int]] = {}
    for pair in sorted(pairs, key=lambda pair: (-len(items(pair)), -(pair.score or 0))):
        holding = [holders.setdefault(item, set()) for item in items(pair)]
        if not set.intersection(*sorted(holding, key=len)):
            kept.append(pair)
            for numbers in holding:
                numbers.add(len(kept))
    return kept
