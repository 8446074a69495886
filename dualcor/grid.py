"""One grid table: the semantic fusion function and the tag classifier (equations 2 to 4)."""

import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from dualcor.config import DualCorConfig
from ece_bench.nn.heads import ConditionalLayerNorm, sparse_linear

# The ablations build the types x tokens x width grid in chunks of this many elements.
CHUNK_ELEMENTS = 2**20
# A larger grid is recomputed in the backward pass, to save memory.
MAX_STORED_ELEMENTS = 2**25


class GridTable(nn.Module):
    """The cause or the effect table: logits[j, i] = W fusion(e_j, h_i) + b."""

    def __init__(self, config: DualCorConfig, width: int, tags: int, base_rate: float) -> None:
        super().__init__()
        self.tokens = nn.Linear(width, width) if config.projections else nn.Identity()
        self.types = nn.Linear(width, width) if config.projections else nn.Identity()
        self.fusion = (
            ConditionalLayerNorm(width, width, zero_start=config.zero_start)
            if config.fusion == "cln"
            else SummedFusion(width, concatenate=config.fusion == "concatenation")
        )
        self.output = sparse_linear(width, tags, base_rate)

    def forward(self, tokens: Tensor, types: Tensor) -> Tensor:
        """[texts, tokens, width], [texts, types, width] -> logits [texts, tokens, types, tags]"""
        return self.fusion.grid(self.tokens(tokens), self.types(types), self.output)


class SummedFusion(nn.Module):
    """The ablations relu(e + h) and relu(W [e; h] + b), which is relu(W_e e + W_h h + b).

    Without the non-linearity, types and tokens could not interact.
    """

    def __init__(self, width: int, *, concatenate: bool) -> None:
        super().__init__()
        self.tokens = nn.Linear(width, width, bias=False) if concatenate else nn.Identity()
        self.types = nn.Linear(width, width) if concatenate else nn.Identity()

    def grid(self, tokens: Tensor, types: Tensor, output: nn.Linear) -> Tensor:
        """Return `output(fusion(e_j, h_i))` for all i, j: [texts, tokens, types, tags]."""

        def classify(tokens: Tensor, types: Tensor) -> Tensor:
            return output((tokens[:, :, None] + types[:, None]).relu_())

        tokens, types = self.tokens(tokens), self.types(types)
        size = tokens.numel() * types.shape[1]
        chunk_texts = max(CHUNK_ELEMENTS * len(tokens) // size, 1)
        chunks = zip(tokens.split(chunk_texts), types.split(chunk_texts), strict=True)
        if size > MAX_STORED_ELEMENTS and self.training:
            return torch.cat([checkpoint(classify, *c, use_reentrant=False) for c in chunks])
        return torch.cat([classify(*chunk) for chunk in chunks])
