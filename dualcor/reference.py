"""A literal, slow implementation of the paper, for tests and the speed benchmark."""

import torch
from torch import Tensor

from dualcor.adapter import DualCor
from dualcor.grid import GridTable
from dualcor.model import DualCorNetwork, ScoredTags
from ece_bench.nn import Batch
from ece_bench.nn.encoders.bert_attention import stock_attention
from ece_bench.nn.heads import ConditionalLayerNorm

PADDED_LENGTH = 150


def dense_logits(table: GridTable, tokens: Tensor, types: Tensor) -> Tensor:
    """Equations 2 to 4 before the sigmoid, building every entry g[j, i] of the grid."""
    cln = table.fusion
    assert isinstance(cln, ConditionalLayerNorm)
    h = table.tokens(tokens)[:, None]  # [texts, 1, n, d]
    e = table.types(types)[:, :, None]  # [texts, m, 1, d]

    mu = h.mean(-1, keepdim=True)
    sigma = torch.sqrt(((h - mu) ** 2).mean(-1, keepdim=True) + 1e-12)
    gamma = e @ cln.gamma.weight.T + cln.gamma.bias
    beta = e @ cln.beta.weight.T + cln.beta.bias
    g = gamma * ((h - mu) / sigma) + beta  # equations 2 and 3: [texts, m, n, d]

    logits = g @ table.output.weight.T + table.output.bias  # equation 4: [texts, m, n, tags]
    return logits.transpose(1, 2)


class LiteralNetwork(DualCorNetwork):
    """Texts padded to 150 tokens, stock BERT, the dense grid, and inference text by text."""

    def forward(self, batch: Batch) -> list[Tensor]:
        with stock_attention(self.encoder):
            return super().forward(batch)

    def table_logits(self, table: GridTable, tokens: Tensor, types: Tensor) -> Tensor:
        return dense_logits(table, tokens, types)

    def loss(self, batch: Batch) -> Tensor:
        return super().loss(Batch(batch.instances, batch.device, PADDED_LENGTH))

    def candidates(self, batch: Batch) -> list[ScoredTags]:
        singles = (Batch([instance], batch.device, PADDED_LENGTH) for instance in batch.instances)
        return [tags for (tags,) in map(super().candidates, singles)]


class LiteralDualCor(DualCor):
    """DualCor with none of the speed-ups."""

    network = LiteralNetwork
