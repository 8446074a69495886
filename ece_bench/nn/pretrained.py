"""Loading a Hugging Face encoder and its tokenizer."""

import hashlib
import json
from collections.abc import Callable
from functools import cached_property
from typing import Any

import torch

from ece_bench.errors import InputError


class Pretrained:
    def __init__(self, name: str) -> None:
        # transformers takes seconds to import, which the `tiny` profile need not pay.
        from transformers import AutoConfig, AutoTokenizer, logging

        logging.set_verbosity_error()
        logging.disable_progress_bar()
        self.name = name
        self.config = self._fetch(AutoConfig.from_pretrained)
        self.tokenizer = self._fetch(AutoTokenizer.from_pretrained)

    def load_model(self) -> Any:
        from transformers import AutoModel

        model = self._fetch(AutoModel.from_pretrained, dtype=torch.float32)
        # Unused here, and drawn at random when the stored weights have none.
        model.pooler = None
        return model

    @property
    def positions(self) -> int:
        """The longest input, special tokens included."""
        return min(self.config.max_position_embeddings, self.tokenizer.model_max_length, 512)

    @cached_property
    def vocabulary_digest(self) -> str:
        entries = sorted(self.tokenizer.get_vocab().items())
        return hashlib.sha256(json.dumps(entries).encode()).hexdigest()

    def _fetch(self, load: Callable[..., Any], **options: Any) -> Any:
        try:
            return load(self.name, trust_remote_code=False, **options)
        except (OSError, ValueError) as error:
            cause = str(error).strip().splitlines()[0]
            raise InputError(
                f"Cannot load the encoder {self.name!r}: {cause} With no network, name a folder "
                "that holds it: --set encoder.name=FOLDER."
            ) from None
