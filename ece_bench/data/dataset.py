"""A dataset, and the part of each text that models may read."""

from dataclasses import dataclass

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

    def split(self, name: str) -> tuple[Example, ...]:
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
