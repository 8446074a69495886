"""The trained encoder of the `compact` and `tiny` profiles: a BiLSTM and one transformer block."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from ece_bench.config.profile import EncoderSettings
from ece_bench.nn.batching import Batch
from ece_bench.nn.encoders.base import Embedded, Encoded, Encoder, EncoderOptions
from ece_bench.nn.instances import Instance
from ece_bench.nn.layers import AttentionPool, BiLSTM, Dropout, TransformerBlock
from ece_bench.nn.tokens import HASH_BUCKETS


class TypeQueries(nn.Module):
    """One query per event type: its own embedding plus the mean embedding of its name's tokens.

    Types with similar names, such as "price up" and "price down", thus share parameters.
    """

    mixing: Tensor

    def __init__(self, names: Sequence[Sequence[int]], width: int) -> None:
        super().__init__()
        vocabulary = sorted({token for name in names for token in name})
        token_shares = [
            [name.count(token) / len(name or [0]) for token in vocabulary] for name in names
        ]
        mixing = torch.cat([torch.tensor(token_shares), torch.eye(len(names))], 1)
        self.register_buffer("mixing", mixing, persistent=False)
        self.vectors = nn.Parameter(torch.randn(self.mixing.shape[1], width) * 0.5)
        self.pool = AttentionPool(width, len(names))

    def forward(self) -> Tensor:
        """Return the queries, [types, width]."""
        return self.mixing @ self.vectors


class EmbeddingInput(nn.Module):
    """Embeddings of hashed tokens, trained from scratch."""

    def __init__(self, settings: EncoderSettings) -> None:
        super().__init__()
        self.embeddings = nn.Embedding(HASH_BUCKETS, settings.width)
        nn.init.normal_(self.embeddings.weight, std=0.3)
        self.dropout = Dropout(settings.input_dropout)

    def forward(self, batch: Batch) -> Tensor:
        return self.dropout(self.embeddings(batch.ids))


class FeatureInput(nn.Module):
    """Projects frozen features, standardised so that BERT's outlier dimensions do not dominate."""

    scale: Tensor
    shift: Tensor

    def __init__(self, settings: EncoderSettings, feature_width: int) -> None:
        super().__init__()
        self.register_buffer("scale", torch.ones(feature_width))
        self.register_buffer("shift", torch.zeros(feature_width))
        self.dropout = Dropout(settings.input_dropout)
        self.projection = nn.Linear(feature_width, settings.width)
        self.norm = nn.LayerNorm(settings.width)

    def calibrate(self, instances: Sequence[Instance], sample_size: int = 256) -> None:
        """Estimate each dimension's mean and standard deviation from a sample of `instances`."""
        sample = instances[:: max(len(instances) // sample_size, 1)]
        rows = torch.cat([torch.tensor(instance.features) for instance in sample]).float()
        deviation, mean = torch.std_mean(rows, 0, correction=0)
        self.scale.copy_(1 / (deviation + 0.01))
        self.shift.copy_(-mean / (deviation + 0.01))

    def forward(self, batch: Batch) -> Tensor:
        device = self.scale.device.type
        dtype = torch.bfloat16 if torch.is_autocast_enabled(device) else torch.float32
        features = torch.addcmul(self.shift, batch.features.float(), self.scale).to(dtype)
        return self.norm(self.projection(self.dropout(features)))


class SmallEncoder(Encoder):
    """A BiLSTM and one transformer block.

    Its input is a frozen encoder's features or, if `feature_width` is None, its own embeddings.
    """

    # Few distinct shapes keep the CPU's compiled kernels in their cache.
    length_step = 8

    def __init__(
        self,
        settings: EncoderSettings,
        options: EncoderOptions,
        type_names: Sequence[Sequence[int]],
        feature_width: int | None,
    ) -> None:
        super().__init__()
        self.width = width = settings.width
        self.input = (
            FeatureInput(settings, feature_width) if feature_width else EmbeddingInput(settings)
        )
        self.marks = (
            nn.Parameter(torch.randn(options.marks, width) * 0.3) if options.marks else None
        )
        self.queries = TypeQueries(type_names, width) if options.types else None
        self.lstm = BiLSTM(width, width)
        self.block = TransformerBlock(width, settings.dropout)
        self.norm = nn.LayerNorm(width)
        self.dropout = Dropout(settings.dropout)

    def calibrate(self, instances: Sequence[Instance]) -> None:
        if isinstance(self.input, FeatureInput):
            self.input.calibrate(instances)

    def embed(self, batch: Batch) -> Embedded:
        return Embedded(self.input(batch), batch.mask)

    def forward(self, texts: Embedded, marks: Tensor | None = None) -> Encoded:
        vectors, mask = texts
        if marks is not None and self.marks is not None:
            vectors = vectors + marks @ self.marks
        vectors = vectors + self.lstm(vectors, mask)
        if self.queries is None:
            tokens = self._block(vectors, mask)
            return Encoded(tokens, tokens[:, :0])
        queries = self.queries().expand(len(vectors), -1, -1)
        sizes = [queries.shape[1], vectors.shape[1]]
        joined = torch.cat([queries, vectors], 1), functional.pad(mask, (sizes[0], 0), value=True)
        types, tokens = self._block(*joined).split(sizes, 1)
        # With only one block, types attend to the text once; pooling adds a second round.
        return Encoded(tokens, types + self.queries.pool(tokens, mask))

    def _block(self, vectors: Tensor, mask: Tensor) -> Tensor:
        return self.dropout(self.norm(self.block(vectors, mask)))
