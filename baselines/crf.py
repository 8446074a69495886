"""pytorch-crf's CRF over BIO labels, with illegal transitions barred and slow parts replaced."""

import torch
from torch import Tensor
from torchcrf import CRF

from ece_bench.nn.layers import IMPOSSIBLE


class BioCrf(CRF):
    """Tensors are [tokens, texts, ...], and masks boolean and padded on the right."""

    barred: Tensor

    def __init__(self, labels: int) -> None:
        super().__init__(labels)
        before, after = torch.arange(labels)[:, None], torch.arange(labels)
        inside = (after > 0) & (after % 2 == 0)
        # I follows only its own B or itself. Row 0, from O, also serves for a text's first token.
        barred = inside & (before != after) & (before != after - 1)
        self.register_buffer("barred", barred, persistent=False)

    def _legal(self) -> tuple[Tensor, Tensor]:
        return (
            self.start_transitions.masked_fill(self.barred[0], IMPOSSIBLE),
            self.transitions.masked_fill(self.barred, IMPOSSIBLE),
        )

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
        """The forward algorithm as matrix products of rescaled probabilities."""
        start, transitions = self._legal()
        with torch.autocast(emissions.device.type, enabled=False):
            peaks = emissions.detach().amax(-1, keepdim=True)
            # The floor keeps some legal label alive, and denormal numbers, which are slow, out.
            first, *rest = (emissions - peaks).clamp(min=-40).exp().unbind()
            moves = transitions.exp()
            alpha = first * start.exp()
            alphas, scales = [alpha], []
            for emitted in rest:
                scales.append(alpha.detach().sum(-1, keepdim=True))
                alpha = (alpha / scales[-1]) @ moves * emitted
                alphas.append(alpha)
            texts = torch.arange(mask.shape[1], device=mask.device)
            final = torch.stack(alphas)[mask.sum(0) - 1, texts] @ self.end_transitions.exp()
            taken_out = peaks + torch.stack([torch.ones_like(peaks[0]), *scales]).log()
            return final.log() + (taken_out[..., 0] * mask).sum(0)

    def marginals(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """Each label's probability at each token, which is the normaliser's gradient."""
        with torch.enable_grad():
            emissions = emissions.detach().requires_grad_()
            normaliser = self._compute_normalizer(emissions, mask).sum()
            return torch.autograd.grad(normaliser, emissions)[0].clamp(0, 1)

    def best_paths(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """Viterbi. It keeps only scores, and finds each argmax on the way back for one label."""
        start, transitions = self._legal()
        into = transitions.T.contiguous()  # [after, before]
        scores = [start + emissions[0]]
        for emitted, real in zip(emissions[1:], mask[1:], strict=True):
            best = (scores[-1][:, None] + into).amax(-1) + emitted
            scores.append(torch.where(real[:, None], best, scores[-1]))
        path = [(scores[-1] + self.end_transitions).argmax(-1)]
        for token in range(len(emissions) - 1, 0, -1):
            before = (scores[token - 1] + into[path[-1]]).argmax(-1)
            path.append(torch.where(mask[token], before, path[-1]))
        return torch.stack(path[::-1])
