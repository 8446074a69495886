"""Telling the line breaks of hard wrapping from those that the writer meant, as in a list."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len

from ece_bench.extraction.words import jieba_words

# Lines this many columns wide may be wrapped prose even with no punctuation.
PROSE_COLUMNS = 60
# A full line's length is between margin * FULL_LINE_SHARE and margin / FULL_LINE_SHARE.
FULL_LINE_SHARE = 0.9
# This many characters on each side of a break show whether it cuts a word or a phrase.
CONTEXT = 12
# The bullet or number that opens an item of a list.
LIST_ITEM = r"[-*·]\s|[•●■◆①-⑳]|[(（]?(?:\d{1,2}|[一二三四五六七八九十])(?:[)）]|[.、](?!\d))"

_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_SENTENCE_END = re.compile(r"""[。！？][”’」』）)"]*$""")
_PUNCTUATION = re.compile(r"[，；。！？]|[,;.!?](?!\d)")
_HAN = re.compile(r"[\u4e00-\u9fff]{2}")
# The words with which no line of a list ends, and the ways in which none starts.
_UNFINISHED = re.compile(
    r"[，,、的及与因]|导致|致使|使得|造成|由于|因为|an?|the|of|in|to|by|and|for|from|with"
)
_CONTINUES = re.compile(r"[，,、；。！？）]|[\d.]+%$|[a-z]{2}")


class _Line(NamedTuple):
    start: int
    text: str  # With its indent, and no spaces at its end.


def wrapping_breaks(text: str) -> Iterator[tuple[int, int]]:
    """Yield the offsets of each break that wrapping made, with the spaces around it.

    Such a break cuts a word or a phrase, or it ends a long line of prose that has an even margin.
    """
    block: list[_Line] = []
    for found in _LINE.finditer(text):  # The last match is always empty.
        if line := found[1].rstrip():
            block.append(_Line(found.start(), line))
        else:
            yield from _block_breaks(block) if len(block) > 1 else ()
            block = []


def _block_breaks(block: Sequence[_Line]) -> Iterator[tuple[int, int]]:
    """The same for the lines between two blank ones."""
    lines = [line.text for line in block]
    following = {
        index: opening
        for index, opening in enumerate(line.lstrip()[:CONTEXT] for line in lines[1:])
        if not (_SENTENCE_END.search(lines[index][-CONTEXT:]) or re.match(LIST_ITEM, opening))
    }
    # Programs wrap by characters or by columns.
    margins = {measure: _margin(lines, measure) for measure in (len, cell_len)}
    long = {index for index in following if 2 * len(lines[index]) >= margins[len]}
    full = sum(
        any(_is_full(lines[index], following[index], *margin) for margin in margins.items())
        for index in long
    )
    is_prose = margins[cell_len] >= PROSE_COLUMNS or any(map(_PUNCTUATION.search, lines))
    is_wrapped = is_prose and (len(long) < 2 or 2 * full > len(long))
    for index, opening in following.items():
        if (is_wrapped and index in long) or _cuts_a_phrase(lines[index][-CONTEXT:], opening):
            (start, line), (next_start, next_line) = block[index : index + 2]
            yield start + len(line), next_start + len(next_line) - len(next_line.lstrip())


def _margin(lines: Sequence[str], measure: Callable[[str], int]) -> int:
    """The longest line's length. Of over two, the second's, as one may be a footer or a URL."""
    return sorted(map(measure, lines))[-2 if len(lines) > 2 else -1]


def _is_full(line: str, following: str, measure: Callable[[str], int], margin: int) -> bool:
    """Whether `line` ends near the margin, or would with the word that was moved down."""
    word = following.partition(" ")[0]
    moved = len(word) if word.isascii() and " " in line.strip() else 0
    return FULL_LINE_SHARE * margin - moved <= measure(line) <= margin / FULL_LINE_SHARE


def _cuts_a_phrase(before: str, following: str) -> bool:
    last_word = jieba_words(before, hmm=False)[-1][0]
    if _UNFINISHED.fullmatch(last_word) or _CONTINUES.match(following):
        return True
    starts = (start for _, start, _ in jieba_words(before + following, hmm=False))
    return bool(_HAN.match(before[-1] + following[0])) and len(before) not in starts
