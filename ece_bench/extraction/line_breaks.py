"""Telling the line breaks of hard wrapping from those that the writer meant, as in a list."""

import re
from typing import NamedTuple

import rjieba
from rich.cells import cell_len

# Lines this many columns wide may be wrapped prose even with no punctuation.
PROSE_COLUMNS = 60
# A line is full if it has this share of the longest line's length.
FULL = 0.9
# This many characters on each side of a break show whether it cuts a word or a phrase.
NEAR = 12

_BREAK = re.compile(r"(?:\r\n?|\n)[^\S\r\n]*")
_SENTENCE_END = re.compile(r"""[。！？][”’」』）)"]*$""")
_LIST_ITEM = re.compile(r"[-*•·●■]\s|[(（]?(?:\d{1,2}|[一二三四五六七八九十])(?:[)）]|[.、](?!\d))")
_PUNCTUATION = re.compile(r"[，；。！？]|[,;.!?](?!\d)")
# The ways in which no line of a list ends, and those in which none starts.
_UNFINISHED = re.compile(
    r"(?:[，,、的及与因]|导致|致使|使得|造成|由于|因为|\b(?:an?|the|of|in|to|by|and|for|from|with))$"
)
_CONTINUES = re.compile(r"[，,、；。！？）的]|[\d.]+%$|[a-z]+\b ")


class _Break(NamedTuple):
    start: int  # The end of the line's text.
    end: int  # The start of the next line's text.
    line: str  # With its indent.
    following: str  # The first characters of the next line.


def wrapping_breaks(text: str) -> list[tuple[int, int]]:
    """Return the offsets of each break that wrapping made, with the spaces around it.

    Such a break cuts a word or a phrase, or it ends a long line of prose that has an even margin.
    """
    breaks = _breaks_inside_sentences(text)
    if not breaks:
        return []
    lines = [line.rstrip() for line in text.splitlines()]
    longest, widest = max(map(len, lines)), max(map(cell_len, lines))

    def is_full(found: _Break) -> bool:
        # Programs wrap by characters or by columns, and move a word that does not fit.
        word = found.following.partition(" ")[0] if " " in found.line.strip() else ""
        line = found.line + word * word.isascii()
        return len(line) >= FULL * longest or cell_len(line) >= FULL * widest

    long_lines = [found for found in breaks if 2 * len(found.line) >= longest]
    is_prose = widest >= PROSE_COLUMNS or _PUNCTUATION.search(text)
    is_even = len(long_lines) < 2 or 2 * sum(map(is_full, long_lines)) > len(long_lines)
    wrapped = set(long_lines if is_prose and is_even else ())
    return [found[:2] for found in breaks if found in wrapped or _cuts_a_phrase(found)]


def _breaks_inside_sentences(text: str) -> list[_Break]:
    """Leave out the breaks after a sentence's end, at a blank line, and before a list item."""
    breaks, line_start = [], 0
    for found in _BREAK.finditer(text):
        line = text[line_start : found.start()].rstrip()
        following = _BREAK.split(text[found.end() : found.end() + NEAR])[0]
        is_meant = _SENTENCE_END.search(line[-NEAR:]) or _LIST_ITEM.match(text, found.end())
        if line and following and not is_meant:
            breaks.append(_Break(line_start + len(line), found.end(), line, following))
        line_start = found.start() + len(found[0].rstrip(" \t\u3000"))
    return breaks


def _cuts_a_phrase(found: _Break) -> bool:
    before = found.line[-NEAR:]
    if _UNFINISHED.search(before) or _CONTINUES.match(found.following):
        return True
    if before.isascii() and " " in before:  # Text with spaces is wrapped between its words.
        return False
    joined = (before + found.following).encode(errors="replace").decode()
    return all(start != len(before) for _, start, _ in rjieba.tokenize(joined, hmm=False))
