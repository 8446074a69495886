"""Checks on parsed records: offsets, label spellings, repeats, and what a model can reach."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from ece_bench.data.dataset import Dataset, label_key, text_key
from ece_bench.data.language import splits_a_word
from ece_bench.data.problems import Problem, SourceRecord, short_repr
from ece_bench.schema import Argument, CausalPair, Event, Example

# Called with an argument and its text; returns the argument's start, or -1.
Finder = Callable[[str, str], int]
# "type" or "role", and its name.
Label = tuple[str, str]
# A best possible score under this many percent is near 0.
NEAR_ZERO = 10


def locate_arguments(record: SourceRecord, find: Finder, *, fatal: bool) -> None:
    """Check given offsets and find missing ones. An argument that fails is left with none."""
    text = record.text or ""
    is_fatal: dict[str, bool] = {}

    def locate(a: Argument) -> Argument:
        if a.start is None or a.end is None:
            start = find(a.text, text)
            if start >= 0:
                return Argument(a.role, a.text, start, start + len(a.text))
        elif a.start >= 0 and a.end == a.start + len(a.text) and text.startswith(a.text, a.start):
            return a
        elif "\n" in (span := text[a.start : a.end]) and _unspaced(span) == _unspaced(a.text):
            return Argument(a.role, span, a.start, a.end)  # `predict` joins a wrapped argument.
        name = f"the argument {short_repr(a.text)}"
        if a.text not in text:
            is_fatal[f"{name} is not in its text."] = fatal
        elif a.start is None:
            is_fatal[f"{name} occurs only inside a longer word; give offsets to learn it."] = False
        else:
            there = short_repr(text[a.start : a.end])
            is_fatal[f"{name} disagrees with its offsets: {a.start}:{a.end} is {there}."] = fatal
        return Argument(a.role, a.text)

    def event(event: Event) -> Event:
        return Event(event.type, tuple(map(locate, event.arguments)))

    record.pairs = tuple(CausalPair(event(p.cause), event(p.effect)) for p in record.pairs)
    for message, is_error in is_fatal.items():
        record.report(message, fatal=is_error)


def _unspaced(text: str) -> str:
    return "".join(text.split())


def labels_of(pairs: Iterable[CausalPair]) -> Iterator[Label]:
    """Yield the type of each event and the role of each argument."""
    for pair in pairs:
        for event in pair.events:
            yield "type", event.type
            for argument in event.arguments:
                yield "role", argument.role


def misspellings(labels: Iterable[Label]) -> dict[Label, str]:
    """Return a message for each label that respells an earlier one, such as by its case.

    Keeping both would split one label in two, and merging them would be a guess.
    """
    earliest: dict[Label, str] = {}
    return {
        (kind, name): (
            f"the {kind} {short_repr(name)} differs from {short_repr(first)} only in case, "
            "spacing, a full stop or the form of a character; spell it one way."
        )
        for kind, name in dict.fromkeys(labels)
        if (first := earliest.setdefault((kind, label_key(name)), name)) != name
    }


def check_spellings(records: Sequence[SourceRecord]) -> None:
    """Report an error in each record that has a rarer spelling of a type or role."""
    counts = Counter(labels_of(pair for record in records for pair in record.pairs))
    if messages := misspellings(label for label, _ in counts.most_common()):
        for record in records:
            for label in sorted(messages.keys() & labels_of(record.pairs)):
                record.report(messages[label])


def check_contents(records: Iterable[SourceRecord]) -> None:
    """Warn of each empty text, and each pair that is listed twice."""
    for record in records:
        if not (record.problems or (record.text or "").strip()):
            record.report("the text is empty.", fatal=False)
        if len(record.pairs) > 1 and len(set(record.pairs)) < len(record.pairs):
            message = "a pair is listed twice, so a model that finds it once gets a miss."
            record.report(message, fatal=False)


def check_shared_texts(files: Iterable[Iterable[SourceRecord]]) -> None:
    """Warn of each text that an earlier file also has."""
    earlier: dict[str, SourceRecord] = {}
    for records in files:
        keyed = [(text_key(record.text or ""), record) for record in records]
        for key, record in keyed:
            if first := earlier.get(key):
                place = ", ".join(filter(None, (Path(first.file).name, first.place)))
                message = (
                    f"the text of id {short_repr(record.id)} is shared between splits: "
                    f"it is also in {place}."
                )
                record.report(message, fatal=False)
        earlier = dict(reversed(keyed)) | earlier


def without_pairs(examples: Iterable[Example], path: str | Path, name: str) -> Iterator[Problem]:
    """Yield a warning if no example has a pair. `name` says what the examples are."""
    if not any(example.pairs for example in examples):
        message = f"no text in {name} has a pair, so every score on it is 0."
        yield Problem(str(path), None, message, fatal=False)


def near_zero_ceiling(dataset: Dataset, *, whole_words: bool = False) -> str | None:
    """Say why no model could score much above 0, if that is so.

    With `whole_words`, a model's tokens are words, so that it cannot mark a part of one.
    """
    types, roles = set(dataset.labels.types), set(dataset.labels.roles)
    for split in ("train", "test"):
        causes = []
        for example in dataset.as_read(split, first_segment=False):
            for pair in example.pairs:
                for a in pair.cause.arguments + pair.effect.arguments:
                    if a.role not in roles or not types.issuperset(pair.types):
                        causes.append("have a type or role that train and dev lack")
                    elif a.start is None:
                        causes.append("lie past max_characters, or inside a word with no offsets")
                    elif whole_words and splits_a_word(a, example.text):
                        causes.append("start or end inside a word (set encoder.unit=character)")
                    else:
                        causes.append("")
        reachable = causes.count("")
        if 100 * reachable < NEAR_ZERO * len(causes):
            return (
                f"the best possible score is near 0: {len(causes) - reachable:,} of the "
                f"{len(causes):,} arguments in {split} {', or '.join(sorted(set(causes) - {''}))}."
            )
    return None
