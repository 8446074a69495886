"""Seeded, stratified splitting that does not depend on the order of the examples."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle

from ece_bench.data.dataset import first_segment_of, in_id_order, text_key
from ece_bench.schema import Example

# An 80/10/10 pattern, ordered so that three texts are enough to fill every split.
EIGHT_ONE_ONE = ("train", "test", "dev", *["train"] * 7)
GOLDEN_RATIO = (1 + 5**0.5) / 2


def proportional_pattern(sizes: Mapping[str, int]) -> list[str]:
    """Return a pattern that names each split `sizes[split]` times, evenly spread."""
    places = ((k / size, split) for split, size in sizes.items() for k in range(size))
    return [split for _, split in sorted(places)]


def stratified_split(
    examples: Iterable[Example], pattern: Sequence[str], seed: int, separator: str | None = None
) -> dict[str, list[Example]]:
    """Assign texts to the splits named in `pattern`, in rotation.

    Equal texts go to the same split, as do those that are equal up to the first `separator`.
    """
    splits: dict[str, list[Example]] = {split: [] for split in pattern}
    for group, split in zip(_stratified_groups(examples, seed, separator), cycle(pattern)):
        splits[split] += group
    return splits


def hold_out_dev(train: Iterable[Example], seed: int = 0) -> dict[str, list[Example]]:
    """Return "train" and "dev", a tenth of it, for a dataset that comes with no dev set."""
    return stratified_split(train, ("dev", *["train"] * 9), seed)


def nested_sample(examples: Sequence[Example], fraction: float) -> list[Example]:
    """Return a stratified share of `examples`. A smaller share is part of every larger one."""
    ordered = [example for group in _stratified_groups(examples, 0, None) for example in group]
    # Multiples of the golden ratio, modulo 1, spread every prefix evenly over the strata.
    ranked = sorted(range(len(ordered)), key=lambda place: place * GOLDEN_RATIO % 1)
    return [ordered[place] for place in ranked[: round(fraction * len(ordered))]]


def _stratified_groups(
    examples: Iterable[Example], seed: int, separator: str | None
) -> list[list[Example]]:
    """Groups of equal texts, ordered by their rarest type pair and then at random."""
    groups = defaultdict(list)
    for example in in_id_order(examples):
        text = first_segment_of(example.text, separator)
        groups[text_key(text)].append(example)
    type_pairs = {
        text: {p.types for example in group for p in example.pairs}
        for text, group in groups.items()
    }
    frequency = Counter(types for found in type_pairs.values() for types in found)

    def sort_key(text: str) -> tuple[tuple[int, tuple[str, ...]], bytes]:
        stratum = min(((frequency[types], types) for types in type_pairs[text]), default=(0, ()))
        return stratum, hashlib.sha256(f"{seed} {text}".encode()).digest()

    return [groups[text] for text in sorted(groups, key=sort_key)]
