"""Binary cross-entropy for sparse targets, in which nearly every label is 0."""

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
    """Return the summed binary cross-entropy, without building a dense target tensor.

    Args:
        logits: A tensor of any shape.
        positives: The index tuples whose target is 1. All other targets are 0.
        batch: The batch that the logits were computed for.
        weight: A weight or a mask that broadcasts to `logits`.
        squared: Whether the predicted probability is sigmoid(logit) squared.
    """
    cells = batch.index(list(dict.fromkeys(positives)), logits.dim())
    weight = logits.new_ones([1] * logits.dim()) if weight is None else weight
    return _SparseCrossEntropy.apply(logits, cells, weight.float(), squared)


class _SparseCrossEntropy(torch.autograd.Function):
    """Computes the loss and its gradient from one sigmoid, which is faster than autograd."""

    @staticmethod
    def forward(
        context: Any, logits: Tensor, cells: tuple[Tensor, ...], weight: Tensor, squared: bool
    ) -> Tensor:
        power = 2 if squared else 1
        positive_logits, positive_weight = logits[cells].float(), weight.expand_as(logits)[cells]
        # Clamping does not change the result, and avoids denormal floats, which are slow.
        p = logits.clamp(min=-30).float().sigmoid_()
        p[cells] = torch.zeros_like(positive_logits)

        # A negative costs -log(1 - p^power), and a positive costs -log(p^power).
        predicted = p * p if squared else p
        negative_terms = (1 - predicted).clamp_(min=1e-12).log_().sum_to_size(weight.shape)
        positive_terms = functional.logsigmoid(positive_logits) * positive_weight
        loss = -(negative_terms * weight).sum() - power * positive_terms.sum()

        gradient = (predicted.div_(p.add_(1)) if squared else p).mul_(power * weight)
        gradient[cells] = power * (positive_logits.sigmoid() - 1) * positive_weight
        context.save_for_backward(gradient.to(logits.dtype))
        return loss

    @staticmethod
    def backward(context: Any, grad_output: Tensor) -> tuple[Tensor, None, None, None]:
        return context.saved_tensors[0] * grad_output, None, None, None
