"""Binary cross-entropy for tables in which nearly every cell is 0."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from ece_bench.nn.batching import Batch


def sparse_cross_entropy(
    logits: Tensor,
    positives: Sequence[Sequence[int]],
    batch: Batch,
    weight: Tensor | None = None,
    *,
    squared: bool = False,
) -> Tensor:
    """The summed loss when the `positives` cells are 1 and all others 0; no target table is built.

    `weight` broadcasts to `logits`; a mask is a weight. With `squared`, the predicted probability
    is sigmoid(logit) squared.
    """
    cells = batch.index(list(dict.fromkeys(positives)), logits.dim())
    weight = logits.new_ones([1] * logits.dim()) if weight is None else weight
    return _SparseCrossEntropy.apply(logits, cells, weight.float(), squared)


class _SparseCrossEntropy(torch.autograd.Function):
    """Loss and gradient from one sigmoid. Left to autograd, this took a fifth of DualCor's step."""

    @staticmethod
    def forward(
        context: Any, logits: Tensor, cells: tuple[Tensor, ...], weight: Tensor, squared: bool
    ) -> Tensor:
        power = 2 if squared else 1
        ones, their_weight = logits[cells].float(), weight.expand_as(logits)[cells]
        # Below -30 nothing changes, but denormal numbers would slow all that follows.
        p = logits.clamp(min=-30).float().sigmoid_()
        p[cells] = torch.zeros_like(ones)

        # A 0 costs -log(1 - p^power), and a 1 costs -log(p^power).
        predicted = p * p if squared else p
        zeros = (1 - predicted).clamp_(min=1e-12).log_().sum_to_size(weight.shape)
        loss = -(zeros * weight).sum() - power * (functional.logsigmoid(ones) * their_weight).sum()

        gradient = (predicted.div_(p.add_(1)) if squared else p).mul_(power * weight)
        gradient[cells] = power * (ones.sigmoid() - 1) * their_weight
        context.save_for_backward(gradient.to(logits.dtype))
        return loss

    @staticmethod
    def backward(context: Any, outer: Tensor) -> tuple[Tensor, None, None, None]:
        return context.saved_tensors[0] * outer, None, None, None
