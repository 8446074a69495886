"""Grouping instances by length, and padding them into tensors."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ece_bench.nn.instances import Instance, TokenPair

# Inference pads to a multiple of this, as too few texts share an exact length to fill a batch.
INFERENCE_STEP = 4


class Batch:
    """Instances padded on the right to one length, a multiple of `length_step`.

    Attributes:
        instances: The tokenized texts.
        device: The device of all the batch's tensors.
        lengths: Each text's number of tokens, before padding.
        length: The padded length, which shapes call `tokens`.
        mask: Boolean [texts, tokens], false on padding.
    """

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
        """Each text's gold pairs; empty at inference."""
        return [instance.pairs for instance in self.instances]

    @cached_property
    def ids(self) -> Tensor:
        """Token ids, [texts, tokens], without special tokens."""
        return self._pad([instance.ids for instance in self.instances], np.int64)

    @cached_property
    def features(self) -> Tensor:
        """The frozen encoder's output, if the profile has one: float16 [texts, tokens, hidden]."""
        return self._pad([instance.features for instance in self.instances], np.float16)

    def tensor(self, values: Any, dtype: torch.dtype | None = None) -> Tensor:
        """Convert `values` to a tensor on this batch's device, without blocking."""
        return torch.as_tensor(values, dtype=dtype).to(self.device, non_blocking=True)

    def index(self, cells: Sequence[Sequence[int]], dimensions: int) -> tuple[Tensor, ...]:
        """Convert index tuples, each `dimensions` long, to one tensor for each dimension.

        For example, `logits[batch.index([(0, 2), (1, 5)], 2)]` selects two logits.
        """
        return self.tensor(np.array(cells, np.int64).reshape(-1, dimensions).T).unbind()

    def _pad(self, rows: list[Any], dtype: type) -> Tensor:
        array: np.ndarray = np.zeros((len(rows), self.length, *np.shape(rows[0])[1:]), dtype)
        for target, row in zip(array, rows, strict=True):
            target[: len(row)] = row
        return self.tensor(array)


def padded(length: int, step: int) -> int:
    """Round `length` up to a multiple of `step`."""
    return -(-length // step) * step


def training_order(
    lengths: Sequence[int], batch_size: int, length_step: int, random: np.random.Generator
) -> list[list[int]]:
    """Return one epoch's batches of indices, grouped by padded length and shuffled."""
    shuffled = random.permutation(len(lengths)).tolist()
    order = sorted(shuffled, key=lambda index: padded(lengths[index], length_step))
    batches = [order[first : first + batch_size] for first in range(0, len(order), batch_size)]
    return [batches[index] for index in random.permutation(len(batches))]


def inference_order(lengths: Sequence[int], tokens: int, length_step: int) -> Iterator[list[int]]:
    """Yield batches of indices, each with at most `tokens` tokens or a single text.

    Texts are grouped by padded length, so that a result does not depend on its batch.
    """
    order = sorted(range(len(lengths)), key=lengths.__getitem__)
    for length, group in groupby(order, key=lambda index: padded(lengths[index], length_step)):
        indices, size = list(group), max(tokens // length, 1)
        for first in range(0, len(indices), size):
            yield indices[first : first + size]
