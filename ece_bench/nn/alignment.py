"""Converting between character offsets and token positions, with long texts cut into windows."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from ece_bench.nn.instances import Instance, Span, TokenEvent, TokenPair
from ece_bench.nn.tokens import Tokenize, Tokens
from ece_bench.schema import (
    CAUSE,
    EFFECT,
    Argument,
    CausalPair,
    Event,
    Labels,
    in_stored_order,
    without_repeats,
)


class Aligner:
    """Turns a text into instances of at most `window` tokens, and their pairs back into text."""

    def __init__(self, tokenize: Tokenize, labels: Labels, window: int) -> None:
        self.tokenize = tokenize
        self.labels = labels
        self.window = window
        self._types = {name: number for number, name in enumerate(labels.types)}
        self._roles = {name: number for number, name in enumerate(labels.roles)}

    def instances(self, text: str, gold: Sequence[CausalPair] = ()) -> list[Instance]:
        """Cut a text into windows that overlap by half.

        Each gold pair goes to the windows that contain the most of its arguments.
        """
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
            # Only nearby windows can contain a span. A pair with no span goes to the first.
            starts = (span.first // stride for span in (*cause.spans, *effect.spans))
            near = {number for start in starts for number in range(start - 2, start + 1)}
            shifted = {
                number: TokenPair(
                    self._shifted(cause, firsts[number]), self._shifted(effect, firsts[number])
                )
                for number in near or {0}
                if 0 <= number < len(windows)
            }
            sizes = {n: len(p.cause.spans) + len(p.effect.spans) for n, p in shifted.items()}
            for number, count in sizes.items():
                if count == max(sizes.values()):
                    windows[number].pairs += (shifted[number],)
        return windows

    def pairs(
        self, text: str, windows: Sequence[tuple[Instance, Sequence[TokenPair]]]
    ) -> list[CausalPair]:
        """Merge the token pairs of a text's windows into pairs with character offsets."""
        pairs = [
            CausalPair(
                self._event(pair, CAUSE, window, text),
                self._event(pair, EFFECT, window, text),
                pair.probability,
            )
            for window, found in windows
            for pair in found
        ]
        return without_repeats(pairs, [pairs]) if len(windows) > 1 else in_stored_order(pairs)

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

    def _event(self, pair: TokenPair, side: int, window: Instance, text: str) -> Event:
        event, trigger = pair.events[side], None
        if pair.triggers:
            start, end = window.starts[pair.triggers[side]], window.ends[pair.triggers[side]]
            trigger = Argument("trigger", text[start:end], start, end)
        # A string found several times is one argument, at its most probable occurrence.
        arguments: dict[tuple[int, str], Argument] = {}
        for span in sorted(event.spans, key=lambda span: -span.probability):
            start, end = window.starts[span.first], window.ends[span.last]
            if start < end and self.labels.roles:
                argument = Argument(self.labels.roles[span.role], text[start:end], start, end)
                arguments.setdefault((span.role, argument.text), argument)
        return Event(self.labels.types[event.type], tuple(arguments.values()), trigger)
