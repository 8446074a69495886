"""Detecting whether a text is written with spaces, and finding whole words in it."""

import re
from collections.abc import Sequence

import regex

from ece_bench.schema import Language

LANGUAGE_NAMES = {"zh": "Chinese", "en": "English"}

# Thai, Lao, Tibetan, Burmese, Khmer, kana and the Han blocks.
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
_SPACED_WORD = re.compile(rf"[^\W\d_{_UNSPACED}]+")
_INSIDE_WORD = re.compile(rf"(?<=[^\W_{_UNSPACED}])[^\W_{_UNSPACED}]")
_WORD = regex.compile(rf"[[{_UNSPACED}]&&\w]|[\w--[{_UNSPACED}]]+", regex.VERSION1)


def words(text: str) -> list[str]:
    """Return the words of `text`. In a script without spaces, each character is a word."""
    return _WORD.findall(text)


def language_of(text: str) -> Language:
    """Return "zh" for text written mostly without spaces, and "en" otherwise."""
    characters = sum(map(len, _UNSPACED_RUN.findall(text)))
    return "zh" if characters and characters >= len(_SPACED_WORD.findall(text)) else "en"


def majority_language(texts: Sequence[str]) -> Language:
    """Return the language of most of the texts; "en" on a tie."""
    return "zh" if 2 * sum(language_of(text) == "zh" for text in texts) > len(texts) else "en"


def first_occurrence(argument: str, text: str) -> int:
    """Return where `argument` first occurs as whole words ("oil" is not in "soil"), or -1.

    Chinese text runs Latin names together ("PE" in "LLDPE"), so it falls back to part of a word.
    """
    first = start = text.find(argument)
    while start >= 0:
        if not (_INSIDE_WORD.match(text, start) or _INSIDE_WORD.match(text, start + len(argument))):
            return start
        start = text.find(argument, start + 1)
    return first if first >= 0 and language_of(text) == "zh" else -1
