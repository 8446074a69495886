"""The encoder interface, which is the same for every profile."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from torch import Tensor, nn

from ece_bench.nn.batching import Batch
from ece_bench.nn.instances import Instance


@dataclass(frozen=True)
class EncoderOptions:
    """What a model needs from its encoder, besides token vectors.

    Attributes:
        types: Also return a vector for each event type, encoded together with the text.
        shared_prefix: With `types` and a fine-tuned encoder, put only the types' markers before
            each text. The type names are encoded once, to initialise the markers.
        marks: The number of marks: learned embeddings that a model can add to chosen tokens.
    """

    types: bool = False
    shared_prefix: bool = False
    marks: int = 0


class Embedded(NamedTuple):
    """An encoder's input, which can be encoded several times. `mask` is [texts, tokens]."""

    inputs: Tensor
    mask: Tensor

    def select(self, texts: Tensor) -> "Embedded":
        """Return the texts at the indices `texts`, which may repeat."""
        return Embedded(self.inputs.index_select(0, texts), self.mask[texts])


class Encoded(NamedTuple):
    """An encoder's output."""

    tokens: Tensor  # [texts, tokens, width]
    types: Tensor  # [texts, types, width]; empty unless built with `types=True`


class Encoder(nn.Module):
    """Turns a batch into contextual vectors. Get one from `task.encoder()`.

    Most models only call `read`. To encode a text several times with different marks, call `embed`
    once, and then the encoder itself for each pass.

    Attributes:
        width: The size of the output vectors.
        length_step: Batches are padded to a multiple of this.
    """

    width: int
    length_step: int = 1

    def calibrate(self, instances: Sequence[Instance]) -> None:
        """Collect input statistics from the training set. Called once, before training."""

    def embed(self, batch: Batch) -> Embedded:
        """Prepare `batch` for `forward`: the work that does not depend on marks."""
        raise NotImplementedError

    def forward(self, texts: Embedded, marks: Tensor | None = None) -> Encoded:
        """Encode texts.

        Args:
            texts: The result of `embed`, or a selection from it.
            marks: Float [texts, tokens, marks], 1 where a token has a mark and 0 elsewhere.
                The shape [texts, 1, marks] marks every token of a text.

        Returns:
            Token vectors [texts, tokens, width] and type vectors [texts, types, width].
        """
        raise NotImplementedError

    def read(self, batch: Batch) -> Encoded:
        """Embed and encode `batch` with no marks. The result is that of `forward`."""
        return self(self.embed(batch))
