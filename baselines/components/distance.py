"""The signed distance between two tokens, as an input."""

import torch
from torch import Tensor, nn

# Each bucket starts at one of these distances, in one of the two directions.
EDGES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)
BUCKETS = 2 * len(EDGES) + 1


def distance_buckets(positions: Tensor) -> Tensor:
    """Map whole-number positions [..., n] to the bucket of each `j - i`: [..., i, j]."""
    distances = positions[..., None, :] - positions[..., :, None]
    steps = torch.bucketize(distances.abs(), positions.new_tensor(EDGES), right=True)
    return len(EDGES) + distances.sign() * steps


class DistanceBias(nn.Module):
    """A learned logit for each distance bucket, in each of `channels`."""

    # AdamW moves a weight by about the learning rate in a step, which is too slow for a lone logit.
    SCALE = 10.0

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.logits = nn.Parameter(torch.zeros(channels, BUCKETS))

    def forward(self, length: int) -> Tensor:
        """Return the bias of every two tokens, [channels, i, j]."""
        buckets = distance_buckets(torch.arange(length, device=self.logits.device))
        return self.SCALE * self.logits[:, buckets]
