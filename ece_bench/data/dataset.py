"""A dataset: its three splits, its labels, and how models read its texts."""

import hashlib
import json
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self

from ece_bench.data.language import foreign_script, splits_a_word
from ece_bench.errors import unknown_name
from ece_bench.schema import Example, Labels, Language, MainMetric

SPLITS = ("train", "dev", "test")
# Segments up to this length are stock phrases, and do not count as overlap between splits.
SHORT_SEGMENT = 15
# The script and the token unit are told from about this many training texts.
SAMPLE_TEXTS = 2000


@dataclass(frozen=True)
class Dataset:
    """Three splits of examples, with the protocol for reading and scoring them."""

    name: str
    train: tuple[Example, ...]
    dev: tuple[Example, ...]
    test: tuple[Example, ...]
    labels: Labels
    language: Language
    # SHA-256 of the parsed examples, so it does not depend on how the files were saved.
    checksum: str
    # The scorers that apply.
    scorers: tuple[str, ...] = ("strict",)
    # Generated text, whose scores are labelled as such.
    synthetic: bool = False
    # Models read at most this many characters of a text.
    max_characters: int | None = None
    # Joins the segments of a text. A profile with `first_segment` reads only the first.
    segment_separator: str | None = None
    # Selects epochs and thresholds, and leads the tables.
    main_metric: MainMetric = "ece"

    @classmethod
    def of(cls, name: str, splits: Mapping[str, Iterable[Example]], **fields: Any) -> Self:
        """Build a dataset, sorting each split by id so that file order does not matter."""
        train, dev, test = (in_id_order(splits[split]) for split in SPLITS)
        fields["main_metric"] = fields.get("main_metric") or default_main_metric(train)
        return cls(name, train, dev, test, checksum=_checksum(train, dev, test), **fields)

    def with_splits(self, splits: Mapping[str, Iterable[Example]]) -> Self:
        """Return this dataset with other examples, and their checksum."""
        new = self.of(self.name, splits, labels=self.labels, language=self.language)
        return replace(self, train=new.train, dev=new.dev, test=new.test, checksum=new.checksum)

    @cached_property
    def foreign_script(self) -> str | None:
        """The script that calls for a multilingual encoder, if train has one."""
        return foreign_script([example.text for example in _sample(self.train)], self.language)

    @cached_property
    def token_unit(self) -> Literal["character", "word"]:
        """Words, unless the text has no spaces or over a fifth of train's arguments split one."""
        if self.language == "zh":
            return "character"
        inside = [
            splits_a_word(argument, example.text)
            for example in _sample([example for example in self.train if example.pairs])
            for pair in example.pairs
            for argument in pair.cause.arguments + pair.effect.arguments
        ]
        return "character" if 5 * sum(inside) > len(inside) else "word"

    def split(self, name: str) -> tuple[Example, ...]:
        """Return the examples of "train", "dev" or "test"."""
        if name not in SPLITS:
            raise unknown_name("split", name, SPLITS)
        return {"train": self.train, "dev": self.dev, "test": self.test}[name]

    def as_read(self, split: str, *, first_segment: bool) -> list[Example]:
        """Return a split as models read it. Arguments past the cut stay, without offsets."""
        separator = self.segment_separator if first_segment else None
        examples = []
        for example in self.split(split):
            text = first_segment_of(example.text, separator)
            text = text[: self.max_characters]
            if text != example.text:
                pairs = tuple(pair.within(0, len(text)) for pair in example.pairs)
                example = Example(example.id, text, pairs)
            examples.append(example)
        return examples


def default_main_metric(train: Iterable[Example]) -> MainMetric:
    """Return "pair" if over 5% of the causal texts repeat a type pair, since ECE misses links."""
    repeats = [len({p.types for p in e.pairs}) < len(e.pairs) for e in train if e.pairs]
    return "pair" if 20 * sum(repeats) > len(repeats) else "ece"


def in_id_order(examples: Iterable[Example]) -> tuple[Example, ...]:
    """Sort examples by id, shorter ids first so that 9 comes before 10."""
    return tuple(sorted(examples, key=lambda example: (len(example.id), example.id)))


def first_segment_of(text: str, separator: str | None) -> str:
    """Return `text` up to its first `separator`, or all of it if there is none."""
    return text.partition(separator)[0] if separator else text


def text_key(text: str) -> str:
    """Normalise case and spacing, for comparing texts."""
    return " ".join(text.casefold().split())


def label_key(label: str) -> str:
    """Normalise case, spacing, a full stop and the forms of characters, for comparing labels."""
    return text_key(unicodedata.normalize("NFKC", label)).rstrip(".。")


def shares_segment_with_train(dataset: Dataset, split: str) -> list[bool]:
    """Return, for each text, whether train has the same text or one of its longer segments."""

    def parts(text: str) -> set[str]:
        segments = text.split(dataset.segment_separator) if dataset.segment_separator else []
        return {text_key(text), *(text_key(s) for s in segments if len(s) > SHORT_SEGMENT)}

    in_train = {part for example in dataset.train for part in parts(example.text)}
    return [not in_train.isdisjoint(parts(example.text)) for example in dataset.split(split)]


def _sample(examples: Sequence[Example]) -> Sequence[Example]:
    return examples[:: len(examples) // SAMPLE_TEXTS + 1]


def _checksum(*splits: Iterable[Example]) -> str:
    digest = hashlib.sha256()
    for split in splits:
        for example in split:
            # Sort by role, so that the native and CCKS formats give the same checksum.
            events = [
                [event.type]
                + [[a.role, a.text, a.start] for a in sorted(event.arguments, key=lambda a: a.role)]
                for pair in example.pairs
                for event in pair.events
            ]
            digest.update(json.dumps([example.id, example.text, events]).encode())
        digest.update(b"\n")
    return digest.hexdigest()
