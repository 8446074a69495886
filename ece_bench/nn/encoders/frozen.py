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
from ece_bench.nn.encoders.int8 import supports_int8, to_int8
from ece_bench.nn.encoders.pretrained import Pretrained

BATCH_TOKENS = 1024
_NOT_ARCHITECTURE = ("_name_or_path", "transformers_version")


class FrozenEncoder:
    """Computes token features from chosen layers of a pretrained model, without training it."""

    def __init__(
        self,
        pretrained: Pretrained,
        layers: Sequence[int],
        dtype: torch.dtype,
        device: str,
        int8: bool = False,
    ) -> None:
        depth = pretrained.config.num_hidden_layers
        if not all(-depth - 1 <= layer <= depth for layer in layers):
            raise InputError(
                f"encoder.layers is {list(layers)}, but {pretrained.name} has {depth} layers."
            )
        self.pretrained = pretrained
        self.layers = layers
        self.dtype = torch.int8 if int8 and supports_int8(device) else dtype
        self.device = device
        self._loaded = pretrained.load_model().eval()
        self.parameters = sum(weight.numel() for weight in self._loaded.parameters())
        weights = hashlib.sha256()
        for _, weight in sorted(self._loaded.named_parameters()):
            weights.update(weight.detach().contiguous().numpy().data)
        self.weights_digest = weights.hexdigest()

    @cached_property
    def key(self) -> str:
        """The cache key: everything besides the tokens that affects the features."""
        config = self.pretrained.config.to_dict()
        architecture = {key: config[key] for key in config if key not in _NOT_ARCHITECTURE}
        device = torch.device(self.device).type
        parts = [
            self.weights_digest,
            architecture,
            self._special_ids,
            self.layers,
            self.dtype,
            device,
        ]
        return json.dumps(parts, sort_keys=True, default=str)

    @property
    def _special_ids(self) -> tuple[int, int]:
        return self.pretrained.tokenizer.cls_token_id, self.pretrained.tokenizer.sep_token_id

    @cached_property
    def _model(self) -> Any:
        # Converted on first use: with a warm cache, the weights stay memory-mapped.
        if self.dtype == torch.int8:
            return to_int8(self._loaded)
        return self._loaded.to(self.device, self.dtype)

    def encode_for_cache(self, texts: Sequence[Sequence[int]]) -> list[np.ndarray]:
        """Encode texts so that their features do not depend on which others come with them.

        GPU and bfloat16 libraries choose a kernel, and so a rounding, by the shape of the batch.
        Others on a CPU are spared the cost of fixed shapes: docs/profiles.md has the measurement.
        """
        is_plain = torch.device(self.device).type == "cpu" and self.dtype != torch.bfloat16
        return self(texts, fixed_shapes=not is_plain)

    @torch.no_grad()
    def __call__(
        self, texts: Sequence[Sequence[int]], *, fixed_shapes: bool = False
    ) -> list[np.ndarray]:
        """Return each text's normalised sum of the chosen layers: float16 [tokens, hidden].

        With `fixed_shapes`, blank rows give all the batches of one length the same size.
        """
        cls_id, sep_id = self._special_ids
        lengths = [len(text) + 2 for text in texts]
        features = {}
        for indices in inference_order(lengths, BATCH_TOKENS, INFERENCE_STEP):
            length = min(padded(lengths[indices[0]], INFERENCE_STEP), self.pretrained.positions)
            rows = [[cls_id, *texts[i], sep_id] + [-1] * (length - lengths[i]) for i in indices]
            if fixed_shapes:
                # At least one, since a batch with no padding at all takes another attention kernel.
                blanks = max(BATCH_TOKENS // length - len(rows), 0) + 1
                rows += [[cls_id] + [-1] * (length - 1)] * blanks
            ids = torch.tensor(rows, device=self.device)
            states = self._model(
                ids.clamp(min=0), attention_mask=(ids >= 0).long(), output_hidden_states=True
            ).hidden_states
            summed = torch.stack([states[layer] for layer in self.layers]).float().sum(0)
            normalised = functional.layer_norm(summed, summed.shape[-1:]).half().cpu().numpy()
            for index, row in zip(indices, normalised[: len(indices)], strict=True):
                features[index] = row[1 : lengths[index] - 1]
        return [features[index] for index in range(len(texts))]
