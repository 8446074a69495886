"""The limit for a model: its encoder passes, noted as it runs, then repeated on their own."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from statistics import fmean
from typing import NamedTuple

import torch
from torch import Tensor

from ece_bench.nn.batching import Batch
from ece_bench.nn.encoders.base import Embedded, Encoder
from ece_bench.nn.encoders.bert_attention import stock_attention
from ece_bench.nn.encoders.finetuned import FinetunedEncoder


class Pass(NamedTuple):
    rows: int
    with_gradient: bool


@contextmanager
def noting_passes(encoder: Encoder) -> Iterator[list[Pass]]:
    passes: list[Pass] = []

    def note(_: object, inputs: tuple[Embedded, ...]) -> None:
        passes.append(Pass(len(inputs[0].mask), torch.is_grad_enabled()))

    with encoder.register_forward_pre_hook(note):
        yield passes


def repeat_passes(encoder: Encoder, passes: Sequence[Pass], batch: Batch) -> Tensor:
    """The sum of the outputs, to stand as a loss."""
    embedded = encoder.embed(batch)
    total = torch.zeros((), device=batch.device)
    for rows, with_gradient in passes:
        texts = embedded.select(torch.arange(rows, device=batch.device) % len(batch))
        with torch.set_grad_enabled(with_gradient):
            if isinstance(encoder, FinetunedEncoder):
                # The Hugging Face model itself, with no mask, on as many tokens as are not padding.
                length = len(encoder.prefix) + round(fmean(batch.lengths)) + 1
                with stock_attention(encoder.model):
                    outputs = [encoder.model(texts.inputs[:, :length]).last_hidden_state]
            else:
                outputs = list(encoder(texts))
        total = total + sum(output.sum() for output in outputs)
    return total
