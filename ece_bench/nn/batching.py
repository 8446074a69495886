"""Instances of like length, padded into tensors."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ece_bench.nn.instances import Instance, TokenPair

# At inference, texts of exactly one length would be too few to fill a batch.
INFERENCE_STEP = 4


class Batch:
    """`ids` and `mask` are [texts, tokens], padded on the right to a multiple of `length_step`."""

    def __init__(self, instances: Sequence[Instance], device: str, length_step: int = 1) -> None:
        self.instances = instances
        self.device = device
        self.lengths = [len(instance) for instance in instances]
        self.length = padded(max(self.lengths), length_step)
        self.mask = self.tensor(np.arange(self.length) < np.array(self.lengths)[:, None])

    def __len__(self) -> int:
        return len(self.instances)

    @property
    def gold(self) -> list[tuple[TokenPair, ...]]:
        return [instance.pairs for instance in self.instances]

    @cached_property
    def ids(self) -> Tensor:
        return self._pad([instance.ids for instance in self.instances], np.int64)

    @cached_property
    def features(self) -> Tensor:
        return self._pad([instance.features for instance in self.instances], np.float16)

    def tensor(self, values: Any, dtype: torch.dtype | None = None) -> Tensor:
        """`values` on this batch's device, without waiting for it."""
        return torch.as_tensor(values, dtype=dtype).to(self.device, non_blocking=True)

    def index(self, cells: Sequence[Sequence[int]], dimensions: int) -> tuple[Tensor, ...]:
        """A tensor index that picks the listed cells."""
        return self.tensor(np.array(cells, np.int64).reshape(-1, dimensions).T).unbind()

    def _pad(self, rows: list[Any], dtype: type) -> Tensor:
        table: np.ndarray = np.zeros((len(rows), self.length, *np.shape(rows[0])[1:]), dtype)
        for target, row in zip(table, rows, strict=True):
            target[: len(row)] = row
        return self.tensor(table)


def padded(length: int, step: int) -> int:
    return -(-length // step) * step


def training_order(
    lengths: Sequence[int], batch_size: int, length_step: int, random: np.random.Generator
) -> list[list[int]]:
    """One epoch's batches: sorted by padded length, ties and batch order at random."""
    shuffled = random.permutation(len(lengths)).tolist()
    order = sorted(shuffled, key=lambda number: padded(lengths[number], length_step))
    batches = [order[first : first + batch_size] for first in range(0, len(order), batch_size)]
    return [batches[number] for number in random.permutation(len(batches))]


def inference_order(lengths: Sequence[int], tokens: int, length_step: int) -> Iterator[list[int]]:
    """Batches of up to `tokens` tokens. Texts in one are padded alike, so that none is rounded
    differently for its neighbours' sake."""
    order = sorted(range(len(lengths)), key=lengths.__getitem__)
    for length, group in groupby(order, key=lambda number: padded(lengths[number], length_step)):
        numbers, size = list(group), max(tokens // length, 1)
        for first in range(0, len(numbers), size):
            yield numbers[first : first + size]
