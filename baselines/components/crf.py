"""A linear-chain CRF over BIO labels, with illegal transitions forbidden.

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
    """A CRF over BIO labels. Tensors are [tokens, texts, ...], with boolean right-padded masks."""

    forbidden: Tensor

    def __init__(self, labels: int) -> None:
        if labels > MAX_LABELS:
            raise InputError(
                f"A CRF learns a weight for each pair of labels, so bert-crf takes at most "
                f"{MAX_LABELS // 2:,} combinations of event type and role. This dataset has "
                f"{labels // 2:,}. bert-softmax is the same tagger without that limit."
            )
        super().__init__(labels)
        previous, following = torch.arange(labels)[:, None], torch.arange(labels)
        inside = (following > 0) & (following % 2 == 0)
        # I may follow only its own B or itself. Row 0 (from O) also applies to the first token.
        forbidden = inside & (previous != following) & (previous != following - 1)
        self.register_buffer("forbidden", forbidden, persistent=False)

    def _validate(self, *_: object, **__: object) -> None:
        """Skip the library's check of the mask, which synchronises with the GPU at every step."""

    def _compute_score(self, emissions: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        """Score the given label sequences, without a loop over tokens."""
        emitted = emissions.take_along_dim(tags[..., None], -1)[..., 0]
        transition_scores = self.transitions[tags[:-1], tags[1:]]
        last = tags.gather(0, mask.sum(0, keepdim=True) - 1)[0]
        ends = self.start_transitions[tags[0]] + self.end_transitions[last]
        return (emitted * mask).sum(0) + (transition_scores * mask[1:]).sum(0) + ends

    def _compute_normalizer(self, emissions: Tensor, mask: Tensor) -> Tensor:
        return self._forward_backward(emissions, mask)[0]

    def marginals(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """Return each label's marginal probability: [tokens, texts, labels]."""
        return self._forward_backward(emissions, mask)[1].clamp(0, 1)

    def _start_scores(self) -> Tensor:
        return self.start_transitions.masked_fill(self.forbidden[0], MASKED_LOGIT)

    def _forward_backward(self, emissions: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        start = self._start_scores()
        with torch.autocast(emissions.device.type, enabled=False):
            return _ForwardBackward.apply(
                emissions, start, self.transitions, self.end_transitions, self.forbidden, mask
            )

    def best_paths(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """Viterbi decoding: the best labels, [tokens, texts]."""
        transitions = self.transitions.masked_fill(self.forbidden, MASKED_LOGIT)
        # O and the B labels may follow any label; an I only its own B or itself.
        free = (~self.forbidden[0]).nonzero()[:, 0]
        to_free = transitions[:, free]
        lowest, highest = to_free.aminmax(dim=1)
        from_begin, from_inside = transitions.diagonal(1)[1::2], transitions.diagonal()[2::2]

        scores = [self._start_scores() + emissions[0]]
        for emitted, is_token in zip(emissions[1:], mask[1:], strict=True):
            last = scores[-1]
            # Prune each label whose best transition scores below another label's worst.
            bound = last + highest
            viable = bound >= (last + lowest).amax(-1, keepdim=True)
            labels = bound.topk(max(int(viable.sum(-1).max()), 1)).indices
            best = torch.empty_like(last)
            best[:, free] = (last.gather(1, labels)[..., None] + to_free[labels]).amax(1)
            best[:, 2::2] = (last[:, 1::2] + from_begin).maximum(last[:, 2::2] + from_inside)
            scores.append(torch.where(is_token[:, None], best + emitted, last))

        path = [(scores[-1] + self.end_transitions).argmax(-1)]
        for token in range(len(emissions) - 1, 0, -1):
            previous = (scores[token - 1] + transitions[:, path[-1]].T).argmax(-1)
            path.append(torch.where(mask[token], previous, path[-1]))
        return torch.stack(path[::-1])


class _ForwardBackward(torch.autograd.Function):
    """The scaled forward-backward algorithm: each text's log normaliser, and the marginals.

    Autograd would build a labels x labels gradient at every token; here one product gives it.
    """

    @staticmethod
    def forward(
        context: Any,
        emissions: Tensor,
        start: Tensor,
        transitions: Tensor,
        end: Tensor,
        forbidden: Tensor,
        mask: Tensor,
    ) -> tuple[Tensor, Tensor]:
        peaks = emissions.amax(-1, keepdim=True)
        # Clamping keeps every legal label possible, and avoids denormal floats, which are slow.
        emitted = (emissions - peaks).clamp_(min=-40).exp_()
        exp_transitions = transitions.exp().masked_fill_(forbidden, 0)
        is_token = mask[..., None]

        # alpha[t] is P(label at t | tokens up to t). Past a text's end it stays as it was.
        alpha, scales = torch.empty_like(emitted), torch.empty_like(peaks)
        for t in range(len(emitted)):
            weights = (alpha[t - 1] @ exp_transitions if t else start.exp()) * emitted[t]
            scales[t] = weights.sum(-1, keepdim=True)
            alpha[t] = torch.where(is_token[t], weights / scales[t], alpha[t - 1])
        end_total = alpha[-1] @ end.exp()
        normaliser = end_total.log() + ((peaks + scales.log())[..., 0] * mask).sum(0)

        # Scaled so that alpha[t] * beta[t] is the marginal.
        beta, arriving = torch.empty_like(emitted), emitted.div_(scales).mul_(is_token)
        beta[-1] = end.exp() / end_total[:, None]
        for t in range(len(emitted) - 1, 0, -1):
            arriving[t] *= beta[t]
            beta[t - 1] = torch.where(is_token[t], arriving[t] @ exp_transitions.T, beta[t])
        marginals = alpha * beta
        context.save_for_backward(alpha, arriving, exp_transitions, marginals, is_token)
        masked = marginals * is_token
        context.mark_non_differentiable(masked)
        return normaliser, masked

    @staticmethod
    def backward(context: Any, grad_output: Tensor, _: Tensor) -> tuple[Tensor | None, ...]:
        alpha, arriving, exp_transitions, marginals, is_token = context.saved_tensors
        marginals, leaving = marginals * grad_output[:, None], alpha[:-1] * grad_output[:, None]
        with torch.autocast(exp_transitions.device.type, enabled=False):
            transitions = leaving.flatten(0, 1).T @ arriving[1:].flatten(0, 1)
            transitions *= exp_transitions
        start, end = marginals[0].sum(0), marginals[-1].sum(0)
        return marginals * is_token, start, transitions, end, None, None
