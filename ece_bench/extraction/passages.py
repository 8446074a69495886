"""Cutting a document into passages: sentences, with the one before if they refer back to it."""

import re
from collections.abc import Iterator

from ece_bench.extraction.line_breaks import LIST_ITEM
from ece_bench.schema import Language

Offsets = tuple[int, int]

# A longer passage is read in overlapping windows. Both fit the default 256-token window.
MAX_CHARACTERS: dict[Language, int] = {"zh": 250, "en": 800}

_SENTENCE_END = re.compile(
    r"""
      (?P<hard> \#{3,} | \r?\n[^\S\n]*\n )            # a hard break: no passage crosses it
    | [。！？]+ [”’」』）)"]*
    | [!?] [”’)"']* (?= \s | [\u4e00-\u9fff] )
    | (?<= [\u4e00-\u9fff] ) \. (?= \s | [\u4e00-\u9fff] )
    | (?<! \b[A-Z] ) (?<! \b[A-Z][a-z] ) (?<! \b(?:Mrs|Inc|Ltd|Gov|Gen|Sen) )  # not U.S., Mr.
      \. [”’)"']* (?= \s+ [“"(]? [A-Z\u4e00-\u9fff] )
    | (?<! [，,、；;：:\r] ) \r?\n (?! [a-z] )            # not a line broken inside a sentence
    """
    rf"| \r?\n (?= [^\S\n]* (?: {LIST_ITEM} ) )",
    re.VERBOSE,
)
# A sentence that opens like this has its cause, or its effect, in the one before.
_REFERS_BACK = re.compile(
    r"""
      [而但]? (?: 因此 | 因而 | 所以 | 于是 | 故而 | 从而 | 进而 | 由此 | 为此 | 受此 | 在此
        | 导致 | 致使 | 使得 | 造成 | 结果 | 究其 | 受其 | 受上述 | 上述 | 此举
        | [这此] [^，,]{0,8}? (?: 导致 | 使 | 造成 | 带动 | 推[动高升] | 引[发起] | 影响 | 拖累
            | 令 | 让 | 因 | 由于 )
        | 其? (?:主要|直接|根本)? (?: 原因 | 是因为 | 是由于 ) | 主[因要]?[系是] | 主因 | 主要由于 )
    | (?: as\ a\ result | therefore | thus | hence | consequently | so | this | that
        | the\ (?:reason|cause|result|move) ) \b
    """,
    re.VERBOSE | re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[，；;。]|,(?!\d)")


def passages(text: str, language: Language) -> Iterator[Offsets]:
    """Yield the offsets of passages that cover every sentence, in order of their end."""
    previous: Offsets | None = None
    for start, end, after_break in _sentences(text):
        context = start
        if previous and not after_break and _REFERS_BACK.match(text, start):
            context = previous[0]
        yield from _windows(text, context, start, end, MAX_CHARACTERS[language])
        previous = start, end


def _sentences(text: str) -> Iterator[tuple[int, int, bool]]:
    """Yield each stripped sentence's offsets, and whether `###` or a blank line precedes it."""
    start, after_break = 0, False
    for end, resume, is_hard in _breaks(text):
        piece = text[start:end]
        if piece.strip():
            yield end - len(piece.lstrip()), start + len(piece.rstrip()), after_break
            after_break = False
        start, after_break = resume, after_break or is_hard


def _breaks(text: str) -> Iterator[tuple[int, int, bool]]:
    """Yield each sentence's end, the next one's start, and whether the break is hard."""
    for match in _SENTENCE_END.finditer(text):
        yield match.start() if match["hard"] else match.end(), match.end(), bool(match["hard"])
    yield len(text), len(text), False


def _windows(text: str, context: int, start: int, end: int, size: int) -> Iterator[Offsets]:
    """Cover `[start:end]` with windows. The first extends back towards `context` if it can."""
    start = max(context, min(end - size, start - size // 3))
    while end - start > size:
        cut = _clause_start(text, start + size * 2 // 3, start + size)
        yield start, cut
        start = _clause_start(text, start + size // 4, cut - size // 4)
    yield start, end


def _clause_start(text: str, low: int, high: int) -> int:
    """Return the last clause start in `(low, high]`, else the last word start, else `high`."""
    clauses = (match.end() for match in _CLAUSE_END.finditer(text, low, high))
    return max(clauses, default=text.rfind(" ", low, high) + 1 or high)
