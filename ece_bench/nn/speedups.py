"""Replacements for torch operations that are slow on a CPU: dropout, row swaps and attention."""

import torch
from torch import Tensor
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

from ece_bench.nn.precision import MASKED_LOGIT

# Attention scores larger than this are recomputed in the backward pass, to save memory.
MAX_STORED_SCORE_BYTES = 2**25


def integer_dropout(vectors: Tensor, rate: float, dtype: torch.dtype) -> Tensor:
    """Apply dropout with a mask drawn from random integers of `dtype`.

    The rate is rounded to that type's resolution, such as 1/256 for uint8. torch's own dropout
    draws a double for each element, which is five times slower on a CPU.
    """
    levels, count = 256**dtype.itemsize, vectors.numel()
    dropped = min(round(rate * levels), levels - 1)
    if not dropped:
        return vectors
    words = torch.empty(count * dtype.itemsize // 8 + 1, dtype=torch.int64, device=vectors.device)
    draws = words.random_(-(2**63), None).view(dtype)[:count]
    keep = draws.ge_(torch.iinfo(dtype).min + dropped).view(vectors.shape).to(vectors.dtype)
    return vectors * keep.mul_(levels / (levels - dropped))


def swap_rows(rows: Tensor, order: Tensor) -> Tensor:
    """Return `rows[order]`, where `order` is a permutation that is its own inverse.

    The backward pass is then the same gather, instead of a slower scatter.
    """
    return _SwapRows.apply(rows, order)


class _SwapRows(torch.autograd.Function):
    @staticmethod
    def forward(
        context: torch.autograd.function.FunctionCtx, rows: Tensor, order: Tensor
    ) -> Tensor:
        context.save_for_backward(order)
        return rows.index_select(0, order)

    @staticmethod
    def backward(context: torch.autograd.Function, gradient: Tensor) -> tuple[Tensor, None]:
        return gradient.index_select(0, *context.saved_tensors), None


def attend(query: Tensor, key: Tensor, value: Tensor, mask: Tensor, dropout: float = 0.0) -> Tensor:
    """Scaled dot-product attention over [texts, heads, tokens, width]; `mask` is false on padding.

    Training on a CPU avoids the fused kernel, whose backward pass is several times slower there.
    """
    if query.is_cuda or not query.requires_grad:
        return functional.scaled_dot_product_attention(query, key, value, mask, dropout)
    if query[..., 0].numel() * key.shape[2] * query.itemsize > MAX_STORED_SCORE_BYTES:
        return checkpoint(_unfused_attention, query, key, value, mask, dropout, use_reentrant=False)
    return _unfused_attention(query, key, value, mask, dropout)


def _unfused_attention(
    query: Tensor, key: Tensor, value: Tensor, mask: Tensor, dropout: float
) -> Tensor:
    scores = (query * query.shape[-1] ** -0.5) @ key.transpose(2, 3)
    scores += torch.where(mask, 0, MASKED_LOGIT).to(scores.dtype)
    return integer_dropout(scores.softmax(-1), dropout, torch.int16) @ value
