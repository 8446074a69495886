"""`ece-bench.json`: the facts about a dataset folder that its three splits do not give."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, StrictBool, StrictInt, StringConstraints, field_validator

from ece_bench.data.dataset import SPLITS, Dataset, default_main_metric
from ece_bench.data.files import read_text
from ece_bench.data.formats.json_records import parse_json
from ece_bench.data.language import majority_language
from ece_bench.schema import Example, Labels, Language, MainMetric
from ece_bench.settings import Settings

METADATA_FILE = "ece-bench.json"

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Metadata(Settings):
    """The contents of `ece-bench.json`. Every key is optional; `Dataset` explains them."""

    # None means the language of most texts.
    language: Language | None = None
    max_characters: Annotated[StrictInt, Field(gt=0)] | None = None
    segment_separator: Annotated[str, Field(min_length=1)] | None = None
    scorers: tuple[Literal["strict", "released"], ...] = ("strict",)
    # None means `default_main_metric`.
    main_metric: MainMetric | None = None
    synthetic: StrictBool = False
    # The labels that come first, in this order. Others in train or dev follow, sorted.
    types: tuple[Name, ...] = ()
    roles: tuple[Name, ...] = ()
    english: dict[Name, Name] = Field(default_factory=dict)

    @field_validator("scorers", "types", "roles")
    @classmethod
    def _refuse_repeats(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise ValueError(f"{repeated[0]!r} is listed twice")
        return names

    @field_validator("scorers")
    @classmethod
    def _require_strict(cls, scorers: tuple[str, ...]) -> tuple[str, ...]:
        if scorers[:1] != ("strict",):
            raise ValueError("the first must be 'strict', which applies to every dataset")
        return scorers

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Read a folder's metadata. A folder without the file has the defaults."""
        path = folder / METADATA_FILE
        if not (path.exists() or path.is_symlink()):
            return cls()
        return cls.parse(parse_json(read_text(path), path), str(path))

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        """Return the metadata of `dataset`, with defaults for what its splits already give."""
        texts = [example.text for split in SPLITS for example in dataset.split(split)]
        labels, seen = dataset.labels, Labels.seen_in(dataset.train + dataset.dev)
        is_default_metric = dataset.main_metric == default_main_metric(dataset.train)
        values = {
            "language": None if dataset.language == majority_language(texts) else dataset.language,
            "max_characters": dataset.max_characters,
            "segment_separator": dataset.segment_separator,
            "scorers": dataset.scorers,
            "main_metric": None if is_default_metric else dataset.main_metric,
            "synthetic": dataset.synthetic,
            "types": () if labels.types == seen.types else labels.types,
            "roles": () if labels.roles == seen.roles else labels.roles,
            "english": labels.english,
        }
        return cls.parse(values, f"Dataset {dataset.name}")

    def dataset(self, name: str, splits: dict[str, list[Example]], language: Language) -> Dataset:
        """Build a dataset from `splits` and this metadata. Labels never come from test."""
        seen = Labels.seen_in(splits["train"] + splits["dev"])
        return Dataset.of(
            name,
            splits,
            labels=Labels(
                tuple(dict.fromkeys(self.types + seen.types)),
                tuple(dict.fromkeys(self.roles + seen.roles)),
                self.english,
            ),
            language=language,
            scorers=self.scorers,
            main_metric=self.main_metric,
            synthetic=self.synthetic,
            max_characters=self.max_characters,
            segment_separator=self.segment_separator,
        )
