"""Undoing hard wrapping, so that a line break inside a sentence does not cut a word or a link."""

from bisect import bisect_left, bisect_right
from dataclasses import replace

from ece_bench.extraction.line_breaks import wrapping_breaks
from ece_bench.schema import Argument, CausalPair, Event, Language


class Unwrapped:
    """A `text` with its wrapped lines joined, which maps offsets back to the text as given."""

    def __init__(self, given: str, language: Language) -> None:
        joiner = " " if language == "en" else ""
        parts, copied, length = [], 0, 0
        # Where each joined line starts in `text`, and how many characters were cut up to there.
        self._starts, self._cut = [0], [0]
        for start, end in wrapping_breaks(given):
            parts.append(given[copied:start] + joiner)
            copied, length = end, length + len(parts[-1])
            self._starts.append(length)
            self._cut.append(copied - length)
        self.text = "".join(parts) + given[copied:]

    def restore(self, pair: CausalPair) -> CausalPair:
        """Return a pair that was found in `text`, with offsets into the text as given."""
        return replace(pair, cause=self._event(pair.cause), effect=self._event(pair.effect))

    def _event(self, event: Event) -> Event:
        arguments = tuple(map(self._argument, event.arguments))
        return Event(event.type, arguments, event.trigger and self._argument(event.trigger))

    def _argument(self, argument: Argument) -> Argument:
        if argument.start is None or argument.end is None:
            return argument
        start = argument.start + self._cut[bisect_right(self._starts, argument.start) - 1]
        end = argument.end + self._cut[bisect_left(self._starts, argument.end) - 1]
        return replace(argument, start=start, end=end)
