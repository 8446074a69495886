"""Undoing hard wrapping, so that a line break inside a sentence does not cut a word or a link."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import replace

from ece_bench.schema import Argument, CausalPair, Event, Language

# A line under half as long as the longest is a heading, if the longest has this many characters.
_FULL_LINE = 30
_BREAK = re.compile(r"(?:\r\n?|\n)[^\S\r\n]*")
_SENTENCE_END = re.compile(r"""[。！？][”’」』）)"]*$""")
_LIST_ITEM = re.compile(r"[-*•·●■]\s|[(（]?(?:\d{1,2}|[一二三四五六七八九十])(?:[)）]|[.、](?!\d))")


class Unwrapped:
    """A `text` with its wrapped lines joined, which maps offsets back to the text as given.

    A break stays after a sentence's end or a heading, at a blank line, and before a list item.
    """

    def __init__(self, given: str, language: Language) -> None:
        longest = max(map(len, given.splitlines()), default=0)
        shortest = longest / 2 if longest >= _FULL_LINE else 1
        joiner = " " if language == "en" else ""
        parts, copied, length = [], 0, 0
        # Where each joined line starts in `text`, and how many characters were cut up to there.
        self._starts, self._cut = [0], [0]
        line_start = 0
        for found in _BREAK.finditer(given):
            line = given[line_start : found.start()].rstrip()
            line_end, line_start = line_start + len(line), found.end()
            is_ended = len(line) < shortest or _SENTENCE_END.search(line[-8:])
            next_is_blank = given[line_start : line_start + 1] in ("", "\r", "\n")
            if not (is_ended or next_is_blank or _LIST_ITEM.match(given, line_start)):
                parts.append(given[copied:line_end] + joiner)
                copied, length = line_start, length + len(parts[-1])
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
