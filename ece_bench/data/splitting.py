"""Seeded, stratified splitting that does not depend on the order of the examples."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import cycle

from ece_bench.data.dataset import text_key
from ece_bench.schema import Example

# An 80/10/10 pattern, ordered so that three texts are enough to fill every split.
EIGHT_ONE_ONE = ("train", "test", "dev", *["train"] * 7)


def stratified_split(
    examples: Iterable[Example], pattern: Sequence[str], seed: int
) -> dict[str, list[Example]]:
    """Assign texts to the splits named in `pattern`, in rotation.

    Texts are stratified by their rarest type pair, and equal texts go to the same split.
    """
    groups = defaultdict(list)
    for example in examples:
        groups[text_key(example.text)].append(example)
    type_pairs = {
        text: {p.types for example in group for p in example.pairs}
        for text, group in groups.items()
    }
    frequency = Counter(types for found in type_pairs.values() for types in found)

    def sort_key(text: str) -> tuple[tuple[int, tuple[str, ...]], bytes]:
        stratum = min(((frequency[types], types) for types in type_pairs[text]), default=(0, ()))
        return stratum, hashlib.sha256(f"{seed} {text}".encode()).digest()

    splits: dict[str, list[Example]] = {split: [] for split in pattern}
    for text, split in zip(sorted(groups, key=sort_key), cycle(pattern)):
        splits[split] += groups[text]
    return splits
