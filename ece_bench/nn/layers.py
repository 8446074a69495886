"""General layers, in the forms that are fast on a CPU."""

from contextlib import nullcontext

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

from ece_bench.nn.precision import has_native_bfloat16

# Far enough below any logit to vanish in a softmax, and finite so that gradients stay so.
IMPOSSIBLE = -1e4
# Larger attention scores are computed again for the gradient, rather than kept for every layer.
KEPT_SCORE_BYTES = 2**25


def drop(vectors: Tensor, rate: float, draw: torch.dtype) -> Tensor:
    """Dropout from small random integers, to whose range the rate is rounded. torch's own draws
    a double for each element, which is five times slower on a CPU."""
    levels, count = 256**draw.itemsize, vectors.numel()
    dropped = min(round(rate * levels), levels - 1)
    if not dropped:
        return vectors
    words = torch.empty(count * draw.itemsize // 8 + 1, dtype=torch.int64, device=vectors.device)
    draws = words.random_(-(2**63), None).view(draw)[:count]
    keep = draws.ge_(torch.iinfo(draw).min + dropped).view(vectors.shape).to(vectors.dtype)
    return vectors * keep.mul_(levels / (levels - dropped))


class Dropout(nn.Module):
    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, vectors: Tensor) -> Tensor:
        return drop(vectors, self.rate, torch.uint8) if self.training else vectors


class BiLSTM(nn.Module):
    """Reads each text backwards from its own end, so padding has no effect. Packing would do
    the same, but leaves the fused CPU kernel."""

    def __init__(self, width: int, output: int) -> None:
        super().__init__()
        self.forwards = nn.LSTM(width, output // 2)
        self.backwards = nn.LSTM(width, output // 2)

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        texts, length = mask.shape
        positions = torch.arange(length, device=mask.device)[:, None]
        mirrored = (mask.sum(1) - 1 - positions) % length  # [tokens, texts]
        order = (mirrored * texts + torch.arange(texts, device=mask.device)).flatten()

        def reverse(steps: Tensor) -> Tensor:
            return _Involution.apply(steps.flatten(0, 1), order).view(steps.shape)

        steps = vectors.transpose(0, 1).contiguous()
        # Under any autocast cuDNN may take float16, whose gradients underflow unless scaled, and
        # a CPU without native bfloat16 has no such LSTM kernel.
        in_float32 = steps.is_cuda or not has_native_bfloat16("cpu")
        with torch.autocast(steps.device.type, enabled=False) if in_float32 else nullcontext():
            steps = steps.float() if in_float32 else steps
            both = self.forwards(steps)[0], reverse(self.backwards(reverse(steps))[0])
        return torch.cat([half.transpose(0, 1) for half in both], -1)


class _Involution(torch.autograd.Function):
    """A reordering of rows that is its own inverse, so its gradient needs no scatter."""

    @staticmethod
    def forward(
        context: torch.autograd.function.FunctionCtx, rows: Tensor, order: Tensor
    ) -> Tensor:
        context.save_for_backward(order)
        return rows.index_select(0, order)

    @staticmethod
    def backward(context: torch.autograd.Function, gradient: Tensor) -> tuple[Tensor, None]:
        return gradient.index_select(0, *context.saved_tensors), None


class AttentionPool(nn.Module):
    """Several weighted means of a text's tokens, each with its own learned attention."""

    def __init__(self, width: int, readings: int) -> None:
        super().__init__()
        self.attention = nn.Linear(width, readings, bias=False)

    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        """[texts, tokens, width] -> [texts, readings, width]"""
        attention = self.attention(tokens).masked_fill(~mask[..., None], IMPOSSIBLE).softmax(1)
        return attention.transpose(1, 2) @ tokens


class TransformerBlock(nn.Module):
    """Pre-norm self-attention and feed-forward layers."""

    def __init__(self, width: int, dropout: float, heads: int = 4) -> None:
        super().__init__()
        self.heads = heads
        self.attention_norm = nn.LayerNorm(width)
        self.query_key_value = nn.Linear(width, 3 * width)
        self.attention_output = nn.Linear(width, width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, 2 * width),
            nn.ReLU(inplace=True),
            nn.Linear(2 * width, width),
        )
        self.dropout = Dropout(dropout)

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        projected = self.query_key_value(self.attention_norm(vectors))
        # Each [texts, heads, tokens, width / heads].
        query, key, value = projected.unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        mixed = attend(query, key, value, mask[:, None, None])
        vectors = vectors + self.dropout(self.attention_output(mixed.transpose(1, 2).flatten(2)))
        return vectors + self.dropout(self.feed_forward(vectors))


def attend(query: Tensor, key: Tensor, value: Tensor, mask: Tensor, dropout: float = 0.0) -> Tensor:
    """Scaled dot-product attention; `mask` is true for the keys that count."""
    if query.is_cuda or not query.requires_grad:
        return functional.scaled_dot_product_attention(query, key, value, mask, dropout)
    # On a CPU, the fused kernel's gradient is several times slower than the plain steps'.
    if query[..., 0].numel() * key.shape[2] * query.itemsize > KEPT_SCORE_BYTES:
        return checkpoint(_plain_attention, query, key, value, mask, dropout, use_reentrant=False)
    return _plain_attention(query, key, value, mask, dropout)


def _plain_attention(
    query: Tensor, key: Tensor, value: Tensor, mask: Tensor, dropout: float
) -> Tensor:
    scores = (query * query.shape[-1] ** -0.5) @ key.transpose(2, 3)
    scores += torch.where(mask, 0, IMPOSSIBLE).to(scores.dtype)
    return drop(scores.softmax(-1), dropout, torch.int16) @ value
