"""General layers: dropout, a BiLSTM, attention pooling and a transformer block."""

from contextlib import nullcontext

import torch
from torch import Tensor, nn

from ece_bench.nn.precision import MASKED_LOGIT, has_native_bfloat16
from ece_bench.nn.speedups import attend, integer_dropout, swap_rows


class Dropout(nn.Module):
    """Dropout that is fast on a CPU. The rate is rounded to a multiple of 1/256."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, vectors: Tensor) -> Tensor:
        return integer_dropout(vectors, self.rate, torch.uint8) if self.training else vectors


class BiLSTM(nn.Module):
    """A bidirectional LSTM that ignores padding, by reversing each text within its own length.

    A packed sequence would give the same result, but cannot use the fused CPU kernel.
    """

    def __init__(self, width: int, output: int) -> None:
        super().__init__()
        self.forwards = nn.LSTM(width, output // 2)
        self.backwards = nn.LSTM(width, output // 2)

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        """Map [texts, tokens, width] to [texts, tokens, output]; `mask` is [texts, tokens]."""
        texts, length = mask.shape
        positions = torch.arange(length, device=mask.device)[:, None]
        mirrored = (mask.sum(1) - 1 - positions) % length  # [tokens, texts]
        order = (mirrored * texts + torch.arange(texts, device=mask.device)).flatten()

        def reverse(steps: Tensor) -> Tensor:
            return swap_rows(steps.flatten(0, 1), order).view(steps.shape)

        steps = vectors.transpose(0, 1).contiguous()
        # Under autocast, cuDNN may use float16, whose gradients underflow without loss scaling.
        # A CPU without native bfloat16 has no bfloat16 LSTM kernel.
        in_float32 = steps.is_cuda or not has_native_bfloat16("cpu")
        with torch.autocast(steps.device.type, enabled=False) if in_float32 else nullcontext():
            steps = steps.float() if in_float32 else steps
            both = self.forwards(steps)[0], reverse(self.backwards(reverse(steps))[0])
        return torch.cat([half.transpose(0, 1) for half in both], -1)


class AttentionPool(nn.Module):
    """Attention pooling: one weighted mean of a text's tokens for each learned query."""

    def __init__(self, width: int, queries: int) -> None:
        super().__init__()
        self.attention = nn.Linear(width, queries, bias=False)

    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        """Map [texts, tokens, width] to [texts, queries, width]."""
        attention = self.attention(tokens).masked_fill(~mask[..., None], MASKED_LOGIT).softmax(1)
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
        """Transform [texts, tokens, width]; `mask` is [texts, tokens]."""
        projected = self.query_key_value(self.attention_norm(vectors))
        # Each [texts, heads, tokens, width / heads].
        query, key, value = projected.unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        attended = attend(query, key, value, mask[:, None, None])
        vectors = vectors + self.dropout(self.attention_output(attended.transpose(1, 2).flatten(2)))
        return vectors + self.dropout(self.feed_forward(vectors))
