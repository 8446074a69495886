"""The baseline for a model's speed: its encoder passes, recorded and then replayed alone."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from statistics import fmean
from typing import NamedTuple

import torch
from torch import Tensor

from ece_bench.nn.batching import Batch
from ece_bench.nn.encoders.base import Embedded, Encoder
from ece_bench.nn.encoders.finetuned import FinetunedEncoder


class EncoderPass(NamedTuple):
    """One forward pass of an encoder."""

    batch_size: int
    with_gradient: bool


@contextmanager
def record_passes(encoder: Encoder) -> Iterator[list[EncoderPass]]:
    """Yield a list that collects the encoder's forward passes while the context is open."""
    passes: list[EncoderPass] = []

    def record(_: object, inputs: tuple[Embedded, ...]) -> None:
        passes.append(EncoderPass(len(inputs[0].mask), torch.is_grad_enabled()))

    with encoder.register_forward_pre_hook(record):
        yield passes


def replay_passes(encoder: Encoder, passes: Sequence[EncoderPass], batch: Batch) -> Tensor:
    """Run `passes` on the texts of `batch`, and return the sum of the outputs as a dummy loss.

    Call it under `stock_attention`, outside the timing: switching takes milliseconds.
    """
    embedded = encoder.embed(batch)
    total = torch.zeros((), device=batch.device)
    for batch_size, with_gradient in passes:
        texts = embedded.select(torch.arange(batch_size, device=batch.device) % len(batch))
        with torch.set_grad_enabled(with_gradient):
            if isinstance(encoder, FinetunedEncoder):
                # Call the Hugging Face model directly, with no mask, at the mean unpadded length.
                length = len(encoder.prefix) + round(fmean(batch.lengths)) + 1
                outputs = [encoder.model(texts.inputs[:, :length]).last_hidden_state]
            else:
                outputs = list(encoder(texts))
        total = total + sum(output.sum() for output in outputs)
    return total
