"""Variants of a dataset for the usual studies: a share of train, and another split."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from ece_bench.data.dataset import SPLITS, Dataset
from ece_bench.data.splitting import nested_sample, proportional_pattern, stratified_split
from ece_bench.errors import InputError
from ece_bench.schema import Example, Labels
from ece_bench.settings import Settings


class DataVariant(Settings):
    """The `data.*` keys of a run. The defaults leave a dataset as it is."""

    # Pool the three splits, and divide them again by this seed.
    split_seed: Annotated[int, Field(ge=0, strict=True)] | None = None
    train_fraction: Annotated[float, Field(gt=0, le=1)] = 1.0

    @property
    def changes(self) -> dict[str, Any]:
        """The keys that are not at their default."""
        return self.model_dump(exclude_defaults=True)

    @property
    def suffix(self) -> str:
        """What follows the name of the dataset, such as "+train_fraction=0.1"."""
        return "".join(f"+{key}={value}" for key, value in self.changes.items())

    def apply(self, dataset: Dataset) -> Dataset:
        """Return this variant of `dataset`, with the same protocol and scorers."""
        if not self.changes:
            return dataset
        splits: dict[str, Sequence[Example]] = {split: dataset.split(split) for split in SPLITS}
        if self.split_seed is not None:
            splits = dict(_split_again(dataset, self.split_seed))
        # The new train or dev may hold a label that only the old test had.
        seen, labels = Labels.seen_in([*splits["train"], *splits["dev"]]), dataset.labels
        labels = replace(
            labels,
            types=tuple(dict.fromkeys(labels.types + seen.types)),
            roles=tuple(dict.fromkeys(labels.roles + seen.roles)),
        )
        splits["train"] = nested_sample(splits["train"], self.train_fraction)
        name = dataset.name + self.suffix
        if not (all(splits.values()) and any(example.pairs for example in splits["train"])):
            raise InputError(f"{name} has too few texts: a split is empty, or train has no pair.")
        return replace(dataset, name=name, labels=labels).with_splits(splits)


def _split_again(dataset: Dataset, seed: int) -> dict[str, list[Example]]:
    pooled = [(split, example) for split in SPLITS for example in dataset.split(split)]
    # A user's splits may each number their texts from 1.
    ids_repeat = len({example.id for _, example in pooled}) < len(pooled)
    examples = [replace(e, id=f"{split}-{e.id}") if ids_repeat else e for split, e in pooled]
    pattern = proportional_pattern({split: len(dataset.split(split)) for split in SPLITS})
    return stratified_split(examples, pattern, seed, dataset.segment_separator)
