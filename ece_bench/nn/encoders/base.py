"""What a model sees of the encoder, whichever the profile."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from torch import Tensor, nn

from ece_bench.nn.batching import Batch
from ece_bench.nn.instances import Instance


@dataclass(frozen=True)
class EncoderOptions:
    """What a model asks of its encoder besides token vectors."""

    # A vector for each event type, encoded together with the text.
    types: bool = False
    # With `types`: the names are encoded once, and only their markers join each text.
    shared_prefix: bool = False
    # The number of kinds of mark that may be put on a token.
    marks: int = 0


class Embedded(NamedTuple):
    """Texts ready to be encoded, as often as needed. `mask` is [texts, tokens]."""

    inputs: Tensor
    mask: Tensor

    def select(self, texts: Tensor) -> "Embedded":
        return Embedded(self.inputs.index_select(0, texts), self.mask[texts])


class Encoded(NamedTuple):
    tokens: Tensor  # [texts, tokens, width]
    types: Tensor  # [texts, types, width]; no types unless they were asked for


class Encoder(nn.Module):
    width: int
    # Batches are padded to a multiple of this.
    length_step: int = 1

    def calibrate(self, instances: Sequence[Instance]) -> None:
        """Sees the training set once, before training."""

    def embed(self, batch: Batch) -> Embedded:
        raise NotImplementedError

    def forward(self, texts: Embedded, marks: Tensor | None = None) -> Encoded:
        """`marks` is [texts, tokens or 1, kinds], with 1 where a token carries a mark."""
        raise NotImplementedError

    def read(self, batch: Batch) -> Encoded:
        """One pass with no marks."""
        return self(self.embed(batch))
