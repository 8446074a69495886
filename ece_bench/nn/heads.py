"""Output layers that several models use."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from ece_bench.nn.layers import AttentionPool
from ece_bench.nn.precision import MASKED_LOGIT


def sparse_linear(width: int, outputs: int, base_rate: float) -> nn.Linear:
    """A linear layer that starts out predicting the labels' base rate. From 0.5, the first epochs
    go on learning that labels are rare, and F1 sits at 0."""
    layer = nn.Linear(width, outputs)
    nn.init.constant_(layer.bias, logit(base_rate))
    return layer


def logit(probability: float) -> float:
    probability = min(max(probability, 1e-6), 0.5)
    return math.log(probability / (1 - probability))


class ConditionalLayerNorm(nn.Module):
    """CLN(e, h) = gamma(e) * norm(h) + beta(e): equation 2 of the DualCor paper."""

    def __init__(self, width: int, condition_width: int, *, zero_start: bool = True) -> None:
        super().__init__()
        self.gamma = nn.Linear(condition_width, width)
        self.beta = nn.Linear(condition_width, width)
        nn.init.ones_(self.gamma.bias)
        nn.init.zeros_(self.beta.bias)
        if zero_start:
            nn.init.zeros_(self.gamma.weight)
            nn.init.zeros_(self.beta.weight)

    @staticmethod
    def normalise(tokens: Tensor) -> Tensor:
        return functional.layer_norm(tokens, tokens.shape[-1:], eps=1e-12)

    def forward(self, tokens: Tensor, condition: Tensor) -> Tensor:
        """[texts, tokens, width] under one condition a text, [texts, condition_width]."""
        gamma, beta = self.gamma(condition)[:, None], self.beta(condition)[:, None]
        return torch.addcmul(beta, gamma, self.normalise(tokens))

    def grid(self, tokens: Tensor, conditions: Tensor, output: nn.Linear) -> Tensor:
        """`output(CLN(e_j, h_i))` for every i and j, as [texts, tokens, conditions, outputs].

        logit[i,j,k] = (gamma_j * W_k) . norm(h_i) + beta_j . W_k + b_k, so the
        conditions x tokens x width grid is never built.
        """
        gamma = self.gamma(conditions)
        weights = (gamma[:, :, None] * output.weight.to(gamma.dtype)).flatten(1, 2)
        offsets = output(self.beta(conditions)).flatten(1)[..., None]
        # With the weights on the left, their gradient comes out in their own memory order.
        logits = torch.baddbmm(offsets, weights, self.normalise(tokens).transpose(1, 2))
        return logits.unflatten(1, (conditions.shape[1], -1)).permute(0, 3, 1, 2)


class TypeHead(nn.Module):
    """Which event types a text holds. Each type attends to the tokens in its own way."""

    def __init__(self, width: int, types: int) -> None:
        super().__init__()
        self.pool = AttentionPool(width, types)
        self.output = sparse_linear(width, types, 1.5 / types)

    def forward(self, tokens: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Logits [texts, types], and the text as each type reads it, [texts, types, width]."""
        readings = self.pool(tokens, mask)
        return (readings * self.output.weight).sum(-1) + self.output.bias, readings


class SpanScorer(nn.Module):
    """Scores each span by its first token, its last token and the tokens it covers."""

    def __init__(self, width: int, channels: int, longest: int, base_rate: float) -> None:
        super().__init__()
        self.longest = longest
        self.start_end_inside = nn.Linear(width, 3 * channels)
        # Inside scores add up over a span, so they start at zero lest long spans start far off.
        for parameter in self.start_end_inside.parameters():
            nn.init.zeros_(parameter[2 * channels :])
        self.bias = logit(base_rate / longest)

    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        """Logits [texts, channels, first token, length - 1]; MASKED_LOGIT past the text's end."""
        start, end, inside = self.start_end_inside(tokens).float().transpose(1, 2).chunk(3, 1)
        covered = inside.cumsum(-1)
        opening = start - covered + inside + self.bias
        closing = (end + covered).masked_fill(~mask[:, None], MASKED_LOGIT)
        closing = functional.pad(closing, (0, self.longest - 1), value=MASKED_LOGIT)
        return opening[..., None] + closing.unfold(-1, self.longest, 1)
