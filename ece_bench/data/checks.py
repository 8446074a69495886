"""Checks on parsed records: offsets, label spellings, texts shared between splits, language."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from ece_bench.data.dataset import text_key
from ece_bench.data.language import LANGUAGE_NAMES, first_occurrence, language_of
from ece_bench.data.problems import Problem, SourceRecord, short_repr
from ece_bench.schema import Argument, CausalPair, Event, Example, Language

# Called with an argument and its text; returns the argument's start, or -1.
Finder = Callable[[str, str], int]


def with_offsets(
    record: SourceRecord, problems: list[Problem], find: Finder = first_occurrence
) -> SourceRecord:
    """Check given offsets and find missing ones. An argument that fails is left with none."""
    text = record.example.text
    is_fatal: dict[str, bool] = {}

    def locate(a: Argument) -> Argument:
        if a.start is None or a.end is None:
            start = find(a.text, text)
            if start >= 0:
                return Argument(a.role, a.text, start, start + len(a.text))
        elif a.start >= 0 and a.end == a.start + len(a.text) and text.startswith(a.text, a.start):
            return a
        name = f"the argument {short_repr(a.text)}"
        if a.text not in text:
            is_fatal[f"{name} is not in its text."] = True
        elif a.start is None:
            is_fatal[f"{name} occurs only inside a longer word; give offsets to learn it."] = False
        else:
            there = short_repr(text[a.start : a.end])
            is_fatal[f"{name} disagrees with its offsets: {a.start}:{a.end} is {there}."] = True
        return Argument(a.role, a.text)

    def event(event: Event) -> Event:
        return Event(event.type, tuple(map(locate, event.arguments)))

    pairs = tuple(CausalPair(event(p.cause), event(p.effect)) for p in record.example.pairs)
    problems += [record.problem(message, fatal=fatal) for message, fatal in is_fatal.items()]
    return SourceRecord(record.file, record.line, Example(record.example.id, text, pairs))


class LabelSpellings:
    """Finds labels that are spelled in two ways, such as "Price rise" and "price rise".

    Keeping both would split one label in two, and merging them would be a guess.
    """

    def __init__(self) -> None:
        self._first: dict[tuple[str, str], str] = {}
        self._seen: set[tuple[str, str]] = set()

    def conflicts(self, pairs: Iterable[CausalPair]) -> Iterator[str]:
        """Yield a message for each new spelling of a type or role seen before."""
        for pair in pairs:
            for event in pair.events:
                for label in [("type", event.type), *(("role", a.role) for a in event.arguments)]:
                    if label not in self._seen:
                        self._seen.add(label)
                        yield from self._add(*label)

    def _add(self, kind: str, name: str) -> Iterator[str]:
        normalised = text_key(unicodedata.normalize("NFKC", name)).rstrip(".。")
        first = self._first.setdefault((kind, normalised), name)
        if first != name:
            yield (
                f"the {kind} {short_repr(name)} differs from {short_repr(first)} only in case, "
                "spacing, a full stop or the form of a character; spell it one way."
            )


def misspelt_labels(records: Iterable[SourceRecord]) -> list[Problem]:
    """Return an error for each second spelling of a type or role."""
    spellings = LabelSpellings()
    return [r.problem(message) for r in records for message in spellings.conflicts(r.example.pairs)]


def texts_in_two_files(records: Iterable[SourceRecord]) -> Iterator[Problem]:
    """Yield a warning for each text that an earlier file also has."""
    earliest: dict[str, SourceRecord] = {}
    for record in records:
        first = earliest.setdefault(text_key(record.example.text), record)
        if first.file != record.file:
            message = (
                f"the text of id {short_repr(record.example.id)} is shared between splits: "
                f"it is also in {Path(first.file).name}, line {first.line}."
            )
            yield record.problem(message, fatal=False)


def mixed_languages(texts: Sequence[str], language: Language, path: Path) -> Iterator[Problem]:
    """Yield a warning if over 5% of the texts are not in `language`."""
    others = sum(language_of(text) != language for text in texts)
    if 20 * others > len(texts):
        message = (
            f"the default encoder will be {LANGUAGE_NAMES[language]}, but {others:,} of "
            f"{len(texts):,} texts are not; name a multilingual one with --set encoder.name=NAME."
        )
        yield Problem(str(path), None, message, fatal=False)
