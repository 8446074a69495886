"""How a text is written: with spaces or without, in which script, and where its words are."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import regex

from ece_bench.schema import Argument, Language

# Thai, Lao, Tibetan, Burmese, Khmer, kana and the Han blocks.
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
_SPACED_WORD = re.compile(rf"[^\W\d_{_UNSPACED}]+")
# Called with a text and an offset. In a script without spaces, no offset is inside a word.
is_inside_word = re.compile(rf"(?<=[^\W_{_UNSPACED}])[^\W_{_UNSPACED}]").match
_WORD = regex.compile(rf"[[{_UNSPACED}]&&\w]|[\w--[{_UNSPACED}]]+", regex.VERSION1)
_TWO_LETTERS = re.compile(r"\w\w")
# The letters that each language's default encoder has little or no vocabulary for.
_FOREIGN_LETTER = {
    "en": re.compile(r"[^\W\d\x00-\u017f]"),
    "zh": re.compile(r"[^\W\d\x00-\u017f\u2100-\u24ff\u3400-\u9fff\uff00-\uff5e]"),
}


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


def foreign_script(texts: Sequence[str], language: Language) -> str | None:
    """Name a script, such as "Hangul", that the texts use and `language`'s encoder lacks.

    It counts if it has over 2% of the characters, or if over 5% of the texts are not in `language`.
    """
    letters = Counter(
        letter for text in texts for letter in _FOREIGN_LETTER[language].findall(text)
    )
    if 50 * letters.total() > sum(map(len, texts)):
        scripts = Counter[str]()
        for letter, count in letters.items():
            scripts[unicodedata.name(letter, "Other").split()[0].title()] += count
        return scripts.most_common(1)[0][0].replace("Cjk", "Han")
    if 20 * sum(language_of(text) != language for text in texts) > len(texts):
        return "Mixed"
    return None


def splits_a_word(argument: Argument, text: str) -> bool:
    """Whether the argument starts or ends inside a word, as a Korean noun before its particle."""
    return any(at and _TWO_LETTERS.match(text, at - 1) for at in (argument.start, argument.end))


def first_occurrence(argument: str, text: str) -> int:
    """Return where `argument` first occurs as whole words ("oil" is not in "soil"), or -1.

    Outside the Latin script it falls back to part of a word: Chinese runs Latin names together
    ("PE" in "LLDPE"), and Korean and Arabic attach particles.
    """
    first = start = text.find(argument)
    while start >= 0:
        if not (is_inside_word(text, start) or is_inside_word(text, start + len(argument))):
            return start
        start = text.find(argument, start + 1)
    return first if first >= 0 and foreign_script([text], "en") else -1
