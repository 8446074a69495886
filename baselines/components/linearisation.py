"""Writing a text's pairs as one line for a text-to-text model, and parsing such a line.

    supply down @ product = soybean @ region = Brazil > price up @ product = feed | ...

`|` separates pairs, and `>` leads from a cause to its effect. Where the dataset has only one type
or one role, that is left out, so untyped pairs read `smoking > cancer | smoking > coughs`.

Tokenizers lose characters, and change case, spacing and Unicode forms. So a character that would
be lost, or mistaken for a separator, is written as its code point (`#60#` for `<`), and a string
that comes back changed is matched to the text as the tokenizer sees it.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache

from ece_bench.schema import Argument, CausalPair, Event, Labels

NO_PAIR = "none"
PAIR, ARROW, PART, ROLE, ESCAPE = SEPARATORS = "|", ">", "@", "=", "#"
_ESCAPED = re.compile(r"#([\d\s]{1,16})#")


class Linearisation:
    """The format for one set of labels and one tokenizer.

    Args:
        labels: The dataset's types and roles.
        through_tokenizer: Encodes a string and decodes it again, dropping unknown tokens.
    """

    def __init__(self, labels: Labels, through_tokenizer: Callable[[str], str]) -> None:
        self.labels = labels
        self._through_tokenizer = through_tokenizer
        self._as_seen = cache(lambda character: "".join(through_tokenizer(character).split()))
        self._label_keys = {
            names: {self._key(self.escape(name)): name for name in names}
            for names in (labels.types, labels.roles)
        }

    def missing_symbols(self) -> list[str]:
        """List the format's own characters that the tokenizer cannot write."""
        return [c for c in (*SEPARATORS, *"0123456789") if self._as_seen(c) != c]

    def is_unknown(self, character: str) -> bool:
        """Whether the tokenizer would lose `character`."""
        return not (character.isspace() or self._as_seen(character))

    def escape(self, string: str) -> str:
        """Return `string` as the model reads and writes it."""
        return "".join(map(self._escape_character, string))

    def write(self, pairs: Sequence[CausalPair], text: str) -> str:
        """Return the line from which `parse` recovers `pairs`, after the tokenizer has had it."""
        types, roles = self.labels.types, self.labels.roles

        def label(name: str, names: tuple[str, ...]) -> str:
            return self._recoverable(name, lambda written: self._label(written, names))

        def argument(a: Argument) -> str:
            string = self._recoverable(a.text, lambda written: self._string(written, text))
            return string if len(roles) == 1 else f"{label(a.role, roles)} {ROLE} {string}"

        def event(e: Event) -> str:
            parts = [] if len(types) == 1 else [label(e.type, types)]
            return f" {PART} ".join([*parts, *map(argument, e.arguments)])

        written = (f" {ARROW} ".join(map(event, pair.events)) for pair in pairs)
        return f" {PAIR} ".join(written) or NO_PAIR

    def parse(self, line: str, text: str) -> list[CausalPair] | None:
        """Return the pairs in a generated line, without offsets, or None if it is no answer.

        A malformed pair among others is kept, so that it counts as a wrong prediction.
        """
        if ARROW not in line:
            return [] if self._key(line) == self._key(NO_PAIR) else None
        types, roles = self.labels.types, self.labels.roles

        def argument(written: str) -> Argument:
            if len(roles) == 1:
                return Argument(roles[0], self._string(written, text))
            role, _, string = written.rpartition(ROLE)
            return Argument(self._label(role, roles), self._string(string, text))

        def event(written: str) -> Event:
            parts = written.split(PART) if written.strip() else []
            if len(types) == 1:
                return Event(types[0], tuple(map(argument, parts)))
            return Event(self._label("".join(parts[:1]), types), tuple(map(argument, parts[1:])))

        sides = (pair.partition(ARROW) for pair in line.split(PAIR))
        return [CausalPair(event(cause), event(effect)) for cause, _, effect in sides]

    def _escape_character(self, character: str) -> str:
        is_separator = any(symbol in self._as_seen(character) for symbol in SEPARATORS)
        return _code_point(character) if is_separator or self.is_unknown(character) else character

    def _recoverable(self, string: str, recover: Callable[[str], str]) -> str:
        """`string` as it is if that reads back, or else with every character as a code point."""
        written = self.escape(string)
        if written.strip() and recover(self._through_tokenizer(written)) == string:
            return written
        return "".join(map(_code_point, string))

    def _key(self, written: str) -> str:
        """What is left of a written string once the tokenizer has had it, less all spacing."""
        return "".join(map(self._as_seen, written))

    def _label(self, written: str, names: tuple[str, ...]) -> str:
        name = _unescape(written)
        return name if name in names else self._label_keys[names].get(self._key(written), name)

    def _string(self, written: str, text: str) -> str:
        """The part of `text` that `written` stands for or, if there is none, its own string."""
        string, key = _unescape(written), self._key(written)
        if string in text or not key:
            return string
        keys = [self._key(self._escape_character(character)) for character in text]
        start = "".join(keys).find(key)
        if start < 0:
            return string
        places = [place for place, each in enumerate(keys) for _ in each]
        return text[places[start] : places[start + len(key) - 1] + 1]


def _code_point(character: str) -> str:
    return f"{ESCAPE}{ord(character)}{ESCAPE}"


def _unescape(written: str) -> str:
    def character(match: re.Match[str]) -> str:
        digits = "".join(match[1].split())
        return chr(int(digits)) if digits and int(digits) < 0x110000 else match[0]

    # Some tokenizers put spaces between all tokens, and so between two code points.
    return _ESCAPED.sub(character, re.sub(r"#\s+#", "##", written.strip()))
