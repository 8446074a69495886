"""Dividing examples between splits, by seed and whatever their order."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import cycle

from ece_bench.data.overlap import text_key
from ece_bench.schema import Example

# Each run of ten texts is dealt out so. Even three texts leave no split empty.
EIGHT_ONE_ONE = ("train", "test", "dev", *["train"] * 7)


def stratified_split(
    examples: Iterable[Example], pattern: Sequence[str], seed: int
) -> dict[str, list[Example]]:
    """Stratified by each text's rarest type pair, with equal texts kept on one side."""
    groups = defaultdict(list)
    for example in examples:
        groups[text_key(example.text)].append(example)
    type_pairs = {
        text: {p.types for example in group for p in example.pairs}
        for text, group in groups.items()
    }
    frequency = Counter(types for found in type_pairs.values() for types in found)

    def place(text: str) -> tuple[tuple[int, tuple[str, ...]], bytes]:
        stratum = min(((frequency[types], types) for types in type_pairs[text]), default=(0, ()))
        return stratum, hashlib.sha256(f"{seed} {text}".encode()).digest()

    splits: dict[str, list[Example]] = {split: [] for split in pattern}
    for text, split in zip(sorted(groups, key=place), cycle(pattern)):
        splits[split] += groups[text]
    return splits
