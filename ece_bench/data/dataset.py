"""A dataset, and the part of each text that models may read."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from ece_bench.errors import unknown_name
from ece_bench.schema import Example, Labels, Language

SPLITS = ("train", "dev", "test")


@dataclass(frozen=True)
class Dataset:
    name: str
    train: tuple[Example, ...]
    dev: tuple[Example, ...]
    test: tuple[Example, ...]
    labels: Labels
    language: Language
    # SHA-256 of the parsed examples, so it does not depend on how the files were saved.
    checksum: str
    scorers: tuple[str, ...] = ("strict",)
    synthetic: bool = False
    # The dataset's own protocol: where input is cut, and what joins the segments of a text.
    max_characters: int | None = None
    segment_separator: str | None = None

    @classmethod
    def of(cls, name: str, splits: Mapping[str, Iterable[Example]], **fields: Any) -> Self:
        """Examples go in order of id, so that the order of a file's records changes nothing."""
        train, dev, test = (in_id_order(splits[split]) for split in SPLITS)
        return cls(name, train, dev, test, checksum=_checksum(train, dev, test), **fields)

    def split(self, name: str) -> tuple[Example, ...]:
        if name not in SPLITS:
            raise unknown_name("split", name, SPLITS)
        return {"train": self.train, "dev": self.dev, "test": self.test}[name]

    def as_read(self, split: str, *, first_segment: bool) -> list[Example]:
        """A split as models see it. Gold stays whole: arguments past the cut lose only offsets."""
        separator = self.segment_separator if first_segment else None
        examples = []
        for example in self.split(split):
            text = example.text.partition(separator)[0] if separator else example.text
            text = text[: self.max_characters]
            if text != example.text:
                pairs = tuple(pair.within(0, len(text)) for pair in example.pairs)
                example = Example(example.id, text, pairs)
            examples.append(example)
        return examples


def in_id_order(examples: Iterable[Example]) -> tuple[Example, ...]:
    """Shorter ids first, which puts 9 before 10."""
    return tuple(sorted(examples, key=lambda example: (len(example.id), example.id)))


def _checksum(*splits: Iterable[Example]) -> str:
    digest = hashlib.sha256()
    for split in splits:
        for example in split:
            # Roles in order of name, so that the two layouts of one dataset agree.
            events = [
                [event.type]
                + [[a.role, a.text, a.start] for a in sorted(event.arguments, key=lambda a: a.role)]
                for pair in example.pairs
                for event in pair.events
            ]
            digest.update(json.dumps([example.id, example.text, events]).encode())
        digest.update(b"\n")
    return digest.hexdigest()
