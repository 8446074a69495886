"""Buckets for the signed distance between two tokens."""

import torch
from torch import Tensor

# Each bucket starts at one of these distances, in one of the two directions.
EDGES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)
BUCKETS = 2 * len(EDGES) + 1


def distance_buckets(positions: Tensor) -> Tensor:
    """Map whole-number positions [..., n] to the bucket of each `j - i`: [..., i, j]."""
    distances = positions[..., None, :] - positions[..., :, None]
    steps = torch.bucketize(distances.abs(), positions.new_tensor(EDGES), right=True)
    return len(EDGES) + distances.sign() * steps
