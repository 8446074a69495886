"""A frozen pretrained encoder, which turns tokens into the features that a small encoder reads."""

import hashlib
import json
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from ece_bench.errors import InputError
from ece_bench.nn.batching import INFERENCE_STEP, inference_order, padded
from ece_bench.nn.encoders.pretrained import Pretrained

BATCH_TOKENS = 1024
_NOT_ARCHITECTURE = ("_name_or_path", "transformers_version")


class FrozenEncoder:
    def __init__(
        self, pretrained: Pretrained, layers: Sequence[int], dtype: torch.dtype, device: str
    ) -> None:
        depth = pretrained.config.num_hidden_layers
        if not all(-depth - 1 <= layer <= depth for layer in layers):
            raise InputError(
                f"encoder.layers is {list(layers)}, but {pretrained.name} has {depth} layers."
            )
        self.pretrained = pretrained
        self.layers = layers
        self.dtype = dtype
        self.device = device
        self._stored = pretrained.load_model().eval()
        self.parameters = sum(weight.numel() for weight in self._stored.parameters())
        weights = hashlib.sha256()
        for _, weight in sorted(self._stored.named_parameters()):
            weights.update(weight.detach().contiguous().numpy().data)
        self.weights_digest = weights.hexdigest()

    @cached_property
    def key(self) -> str:
        """All that shapes the features, besides the tokens."""
        config = self.pretrained.config.to_dict()
        architecture = {key: config[key] for key in config if key not in _NOT_ARCHITECTURE}
        device = torch.device(self.device).type
        parts = [self.weights_digest, architecture, self._frame, self.layers, self.dtype, device]
        return json.dumps(parts, sort_keys=True, default=str)

    @property
    def _frame(self) -> tuple[int, int]:
        return self.pretrained.tokenizer.cls_token_id, self.pretrained.tokenizer.sep_token_id

    @cached_property
    def _model(self) -> Any:
        # Until now the weights were only mapped from their file, which a warm cache leaves so.
        return self._stored.to(self.device, self.dtype)

    @torch.no_grad()
    def __call__(self, texts: Sequence[Sequence[int]]) -> list[np.ndarray]:
        """For each text, the normalised sum of the chosen layers: float16 [tokens, hidden]."""
        opening, closing = self._frame
        lengths = [len(text) + 2 for text in texts]
        features = {}
        for numbers in inference_order(lengths, BATCH_TOKENS, INFERENCE_STEP):
            length = min(padded(lengths[numbers[0]], INFERENCE_STEP), self.pretrained.positions)
            rows = [[opening, *texts[n], closing] + [-1] * (length - lengths[n]) for n in numbers]
            ids = torch.tensor(rows, device=self.device)
            states = self._model(
                ids.clamp(min=0), attention_mask=(ids >= 0).long(), output_hidden_states=True
            ).hidden_states
            summed = torch.stack([states[layer] for layer in self.layers]).float().sum(0)
            normalised = functional.layer_norm(summed, summed.shape[-1:]).half().cpu().numpy()
            for number, row in zip(numbers, normalised, strict=True):
                features[number] = row[1 : lengths[number] - 1]
        return [features[number] for number in range(len(texts))]
