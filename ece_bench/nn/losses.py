"""Binary cross-entropy for tables in which nearly every cell is 0."""

from collections.abc import Sequence

from torch import Tensor
from torch.nn import functional

from ece_bench.nn.batching import Batch


def sparse_cross_entropy(
    logits: Tensor, positives: Sequence[Sequence[int]], batch: Batch, weight: Tensor | None = None
) -> Tensor:
    """The summed loss when the `positives` cells are 1 and all others 0; no target table is built.

    `weight` broadcasts to `logits`; a mask is a weight.
    """
    logits = logits.float()
    cells = batch.index(list(dict.fromkeys(positives)), logits.dim())
    # softplus(x) is the loss of a 0, and softplus(x) - x that of a 1.
    as_zeros, corrections = functional.softplus(logits), logits[cells]
    if weight is not None:
        corrections = corrections * weight.expand_as(logits)[cells]
        as_zeros = as_zeros.sum_to_size(weight.shape) * weight
    return as_zeros.sum() - corrections.sum()
