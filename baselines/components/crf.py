"""A linear-chain CRF over BIO labels, with illegal transitions barred.

It is pytorch-crf's CRF with faster forms of the normaliser and of Viterbi decoding.
"""

from typing import Any

import torch
from torch import Tensor
from torchcrf import CRF

from ece_bench.errors import InputError
from ece_bench.nn.precision import MASKED_LOGIT

# A CRF has a weight for each pair of labels, so its time and memory grow with their square.
MAX_LABELS = 4001


class BioCrf(CRF):
    """Tensors are [tokens, texts, ...], and masks are boolean and padded on the right."""

    barred: Tensor

    def __init__(self, labels: int) -> None:
        if labels > MAX_LABELS:
            raise InputError(
                f"A CRF learns a weight for each pair of labels, so bert-crf takes at most "
                f"{MAX_LABELS // 2:,} combinations of event type and role. This dataset has "
                f"{labels // 2:,}. bert-softmax is the same tagger without that limit."
            )
        super().__init__(labels)
        before, after = torch.arange(labels)[:, None], torch.arange(labels)
        inside = (after > 0) & (after % 2 == 0)
        # I follows only its own B or itself. Row 0, from O, also serves for a text's first token.
        barred = inside & (before != after) & (before != after - 1)
        self.register_buffer("barred", barred, persistent=False)

    def _validate(self, *_: object, **__: object) -> None:
        """Skipped: the library's check of the mask waits for the GPU at every step."""

    def _compute_score(self, emissions: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        """The score of the given paths, without a loop over tokens."""
        emitted = emissions.take_along_dim(tags[..., None], -1)[..., 0]
        moved = self.transitions[tags[:-1], tags[1:]]
        last = tags.gather(0, mask.sum(0, keepdim=True) - 1)[0]
        ends = self.start_transitions[tags[0]] + self.end_transitions[last]
        return (emitted * mask).sum(0) + (moved * mask[1:]).sum(0) + ends

    def _compute_normalizer(self, emissions: Tensor, mask: Tensor) -> Tensor:
        return self._forward_backward(emissions, mask)[0]

    def marginals(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """Each label's probability at each token: [tokens, texts, labels]."""
        return self._forward_backward(emissions, mask)[1].clamp(0, 1)

    def _forward_backward(self, emissions: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        start = self.start_transitions.masked_fill(self.barred[0], MASKED_LOGIT)
        with torch.autocast(emissions.device.type, enabled=False):
            return _ForwardBackward.apply(
                emissions, start, self.transitions, self.end_transitions, self.barred, mask
            )

    def best_paths(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """Viterbi decoding: the best labels, [tokens, texts]."""
        transitions = self.transitions.masked_fill(self.barred, MASKED_LOGIT)
        # O and the B labels may follow any label; an I only its own B or itself.
        free = (~self.barred[0]).nonzero()[:, 0]
        to_free = transitions[:, free]
        lowest, highest = to_free.aminmax(dim=1)
        from_begin, from_inside = transitions.diagonal(1)[1::2], transitions.diagonal()[2::2]

        scores = [self.start_transitions.masked_fill(self.barred[0], MASKED_LOGIT) + emissions[0]]
        for emitted, real in zip(emissions[1:], mask[1:], strict=True):
            last = scores[-1]
            # A label whose best move is below another's worst move lies on no best path.
            bound = last + highest
            possible = bound >= (last + lowest).amax(-1, keepdim=True)
            labels = bound.topk(max(int(possible.sum(-1).max()), 1)).indices
            best = torch.empty_like(last)
            best[:, free] = (last.gather(1, labels)[..., None] + to_free[labels]).amax(1)
            best[:, 2::2] = (last[:, 1::2] + from_begin).maximum(last[:, 2::2] + from_inside)
            scores.append(torch.where(real[:, None], best + emitted, last))

        path = [(scores[-1] + self.end_transitions).argmax(-1)]
        for token in range(len(emissions) - 1, 0, -1):
            before = (scores[token - 1] + transitions[:, path[-1]].T).argmax(-1)
            path.append(torch.where(mask[token], before, path[-1]))
        return torch.stack(path[::-1])


class _ForwardBackward(torch.autograd.Function):
    """Each text's log normaliser, and the marginals, as products of rescaled probabilities.

    Autograd would build a labels x labels gradient at every token; here one product gives it.
    """

    @staticmethod
    def forward(
        context: Any,
        emissions: Tensor,
        start: Tensor,
        transitions: Tensor,
        end: Tensor,
        barred: Tensor,
        mask: Tensor,
    ) -> tuple[Tensor, Tensor]:
        peaks = emissions.amax(-1, keepdim=True)
        # The floor keeps some legal label alive, and denormal numbers, which are slow, out.
        emitted = (emissions - peaks).clamp_(min=-40).exp_()
        moves = transitions.exp().masked_fill_(barred, 0)
        real = mask[..., None]

        # alpha[t] is P(label at t | tokens up to t). Past a text's end it stays as it was.
        alpha, scales = torch.empty_like(emitted), torch.empty_like(peaks)
        for token in range(len(emitted)):
            weights = (alpha[token - 1] @ moves if token else start.exp()) * emitted[token]
            scales[token] = weights.sum(-1, keepdim=True)
            alpha[token] = torch.where(real[token], weights / scales[token], alpha[token - 1])
        closing = alpha[-1] @ end.exp()
        normaliser = closing.log() + ((peaks + scales.log())[..., 0] * mask).sum(0)

        # Scaled so that alpha[t] * beta[t] is the marginal.
        beta, arriving = torch.empty_like(emitted), emitted.div_(scales).mul_(real)
        beta[-1] = end.exp() / closing[:, None]
        for token in range(len(emitted) - 1, 0, -1):
            arriving[token] *= beta[token]
            beta[token - 1] = torch.where(real[token], arriving[token] @ moves.T, beta[token])
        marginals = alpha * beta
        context.save_for_backward(alpha, arriving, moves, marginals, real)
        masked = marginals * real
        context.mark_non_differentiable(masked)
        return normaliser, masked

    @staticmethod
    def backward(context: Any, outer: Tensor, _: Tensor) -> tuple[Tensor | None, ...]:
        alpha, arriving, moves, marginals, real = context.saved_tensors
        marginals, leaving = marginals * outer[:, None], alpha[:-1] * outer[:, None]
        with torch.autocast(moves.device.type, enabled=False):
            transitions = (leaving.flatten(0, 1).T @ arriving[1:].flatten(0, 1)).mul_(moves)
        return marginals * real, marginals[0].sum(0), transitions, marginals[-1].sum(0), None, None
