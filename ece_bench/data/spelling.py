"""Labels that look like one label typed in two ways."""

import unicodedata
from collections.abc import Iterable, Iterator

from ece_bench.data.problems import short_repr
from ece_bench.schema import CausalPair


class Spellings:
    """Remembers how each type and role was first spelled.

    Keeping "Price rise" and "price rise" apart would split a label in two, and merging them
    would be a guess; so a second spelling is an error.
    """

    def __init__(self) -> None:
        self._first: dict[tuple[str, str], str] = {}
        self._known: set[tuple[str, str]] = set()

    def clashes(self, pairs: Iterable[CausalPair]) -> Iterator[str]:
        """A message for each new spelling of a label already seen."""
        for pair in pairs:
            for event in pair.events:
                for label in [("type", event.type), *(("role", a.role) for a in event.arguments)]:
                    if label not in self._known:
                        self._known.add(label)
                        yield from self._add(*label)

    def _add(self, kind: str, name: str) -> Iterator[str]:
        plain = " ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".。")
        first = self._first.setdefault((kind, plain), name)
        if first != name:
            yield (
                f"the {kind} {short_repr(name)} differs from {short_repr(first)} only in case, "
                "spacing, a full stop or the form of a character; spell it one way."
            )
