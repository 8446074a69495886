"""Output layers that several models use."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from ece_bench.nn.layers import AttentionPool
from ece_bench.nn.precision import MASKED_LOGIT


def sparse_linear(width: int, outputs: int, base_rate: float) -> nn.Linear:
    """Return a linear layer whose initial sigmoid outputs are near `base_rate`.

    Starting from 0.5, a model spends its first epochs learning that labels are rare, at an F1 of 0.
    """
    layer = nn.Linear(width, outputs)
    nn.init.constant_(layer.bias, logit(base_rate))
    return layer


def logit(probability: float) -> float:
    """Return the logit of a base rate, clipped to the range from 1e-6 to 0.5."""
    probability = min(max(probability, 1e-6), 0.5)
    return math.log(probability / (1 - probability))


class ConditionalLayerNorm(nn.Module):
    """CLN(e, h) = gamma(e) * norm(h) + beta(e) (Cui et al., 2022, equation 2).

    With `zero_start`, it starts as plain layer normalisation.
    """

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
        """Apply layer normalisation with no gain or bias."""
        return functional.layer_norm(tokens, tokens.shape[-1:], eps=1e-12)

    def forward(self, tokens: Tensor, condition: Tensor) -> Tensor:
        """Condition `tokens` [texts, tokens, width] on `condition` [texts, condition_width]."""
        gamma, beta = self.gamma(condition)[:, None], self.beta(condition)[:, None]
        return torch.addcmul(beta, gamma, self.normalise(tokens))

    def grid(self, tokens: Tensor, conditions: Tensor, output: nn.Linear) -> Tensor:
        """Return `output(CLN(e_j, h_i))` for all i, j: [texts, tokens, conditions, outputs].

        logit[i,j,k] = (gamma_j * W_k) . norm(h_i) + beta_j . W_k + b_k, so the
        conditions x tokens x width grid is never built.
        """
        gamma = self.gamma(conditions)
        weights = (gamma[:, :, None] * output.weight.to(gamma.dtype)).flatten(1, 2)
        offsets = output(self.beta(conditions)).flatten(1)[..., None]
        # With the weights as the left operand, their gradient is contiguous and needs no copy.
        logits = torch.baddbmm(offsets, weights, self.normalise(tokens).transpose(1, 2))
        return logits.unflatten(1, (conditions.shape[1], -1)).permute(0, 3, 1, 2)


class TypeHead(nn.Module):
    """A multi-label classifier of a text's event types, with attention pooling for each type."""

    def __init__(self, width: int, types: int) -> None:
        super().__init__()
        self.pool = AttentionPool(width, types)
        self.output = sparse_linear(width, types, 1.5 / types)

    def forward(self, tokens: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Return logits [texts, types] and one pooled vector per type [texts, types, width]."""
        pooled = self.pool(tokens, mask)
        return (pooled * self.output.weight).sum(-1) + self.output.bias, pooled


class SpanScorer(nn.Module):
    """Scores spans of up to `longest` tokens: start score + end score + sum of inside scores."""

    def __init__(self, width: int, channels: int, longest: int, base_rate: float) -> None:
        super().__init__()
        self.longest = longest
        self.start_end_inside = nn.Linear(width, 3 * channels)
        # Inside scores add up over a span, so zero weights keep long spans at the base rate.
        for parameter in self.start_end_inside.parameters():
            nn.init.zeros_(parameter[2 * channels :])
        self.bias = logit(base_rate / longest)

    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        """Return logits [texts, channels, first token, length - 1], masked past the text's end."""
        start, end, inside = self.start_end_inside(tokens).float().transpose(1, 2).chunk(3, 1)
        inside_sums = inside.cumsum(-1)
        first_scores = start - inside_sums + inside + self.bias
        last_scores = (end + inside_sums).masked_fill(~mask[:, None], MASKED_LOGIT)
        last_scores = functional.pad(last_scores, (0, self.longest - 1), value=MASKED_LOGIT)
        return first_scores[..., None] + last_scores.unfold(-1, self.longest, 1)
