"""An exponential moving average of a network's weights."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import nn


class WeightAverage:
    """Averages over about the last `span` steps. A span of 1 or less keeps no average."""

    def __init__(self, network: nn.Module, span: float) -> None:
        self.decay = 1 - 1 / span if span > 1 else 0.0
        weights = network.named_parameters() if self.decay else ()
        self._current = {name: weight for name, weight in weights if weight.requires_grad}
        self.weights = {name: weight.detach().clone() for name, weight in self._current.items()}

    @torch.no_grad()
    def update(self, step: int) -> None:
        """Add the weights after `step`, counted from 1."""
        # Adam's bias correction, so that the random initial weights do not count.
        share = (1 - self.decay) / (1 - self.decay**step)
        for name, average in self.weights.items():
            average.lerp_(self._current[name], share)

    @contextmanager
    def applied(self) -> Iterator[None]:
        """Inside this block, the network has the averaged weights."""
        self._swap()
        try:
            yield
        finally:
            self._swap()

    @torch.no_grad()
    def _swap(self) -> None:
        for name, average in self.weights.items():
            current = self._current[name].clone()
            self._current[name].copy_(average)
            average.copy_(current)
