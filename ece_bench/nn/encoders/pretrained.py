"""Loading a Hugging Face encoder and its tokenizer, and refusing unsuitable ones."""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import torch
from safetensors import SafetensorError

from ece_bench.errors import InputError
from ece_bench.helpers.hub import load_local_first


class Pretrained:
    """The configuration and tokenizer of a BERT-like encoder, by Hub name or folder."""

    def __init__(self, name: str) -> None:
        # Imported here because it takes seconds, and the `tiny` profile does not need it.
        from transformers import AutoConfig

        self.name = name
        self.config = self._load(AutoConfig.from_pretrained)
        self._check_architecture()
        self.tokenizer = self._load(_tokenizer_with_vocabulary)
        if None in (self.tokenizer.cls_token_id, self.tokenizer.sep_token_id):
            raise self._error("its tokenizer has no [CLS] or no [SEP] token.")
        if self.tokenizer.vocab_size > self.config.vocab_size:
            raise self._error(
                f"its tokenizer has {self.tokenizer.vocab_size:,} tokens, but its weights only "
                f"{self.config.vocab_size:,}. They belong to different models."
            )

    def load_model(self) -> Any:
        """Load a new float32 copy of the model. Missing weights are an error."""
        from transformers import AutoModel

        return self._load_weights(AutoModel)

    def _load_weights(self, auto_class: Any) -> Any:
        # By default, transformers downloads kernels from the Hub when training starts on CUDA.
        model, report = self._load(
            auto_class.from_pretrained,
            dtype=torch.float32,
            use_kernels=False,
            output_loading_info=True,
        )
        model.pooler = None  # Unused here, so it may be missing from the files.
        if missing := sorted(set(report["missing_keys"]) & set(dict(model.named_parameters()))):
            unused = sorted(report["unexpected_keys"])
            raise self._error(
                f"its files lack {len(missing)} of its weights, such as {missing[0]}."
                + (f" They hold other names, such as {unused[0]}." if unused else "")
            )
        return model

    @cached_property
    def first_position(self) -> int:
        """The position id of an input's first token. RoBERTa's come after its padding index."""
        from transformers import AutoModel

        with torch.device("meta"), quiet_loading():
            embeddings = getattr(AutoModel.from_config(self.config), "embeddings", None)
        padding = getattr(getattr(embeddings, "position_embeddings", None), "padding_idx", None)
        return 0 if padding is None else padding + 1

    @property
    def positions(self) -> int:
        """The longest input, special tokens included."""
        usable = self.config.max_position_embeddings - self.first_position
        return min(usable, self.tokenizer.model_max_length)

    @cached_property
    def vocabulary_digest(self) -> str:
        """The SHA-256 of the tokenizer's vocabulary."""
        entries = sorted(self.tokenizer.get_vocab().items())
        return hashlib.sha256(json.dumps(entries).encode()).hexdigest()

    def _check_architecture(self) -> None:
        from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES

        kind = self.config.model_type
        if getattr(self.config, "is_encoder_decoder", False):
            cause = f"it is an encoder-decoder model ({kind})"
        elif getattr(self.config, "is_decoder", False):
            cause = f"it is a causal model ({kind} with is_decoder), which reads left to right only"
        elif kind not in MODEL_FOR_MASKED_LM_MAPPING_NAMES:
            cause = f"it is a causal or other model ({kind}), not a masked language model"
        elif not hasattr(self.config, "max_position_embeddings"):
            cause = f"its configuration ({kind}) states no longest input"
        else:
            return
        raise self._error(f"{cause}. Use an encoder such as BERT, RoBERTa, ELECTRA or DeBERTa.")

    def _load(self, load: Callable[..., Any], **options: Any) -> Any:
        try:
            with quiet_loading():
                return load_local_first(load, self.name, trust_remote_code=False, **options)
        except (SafetensorError, RuntimeError, EOFError) as error:
            raise self._error(
                "its weights file is damaged, or does not fit its config.json "
                f"({_first_line(error)})."
            ) from None
        except (OSError, ValueError, ImportError) as error:
            advice = "With no network, name a folder that holds it: --set encoder.name=FOLDER."
            is_missing = isinstance(error, OSError)
            raise self._error(f"{_first_line(error)} {advice * is_missing}".strip()) from None

    def _error(self, cause: str) -> InputError:
        return InputError(f"Cannot load the encoder {self.name!r}: {cause}")


def _tokenizer_with_vocabulary(name: str, **options: Any) -> Any:
    """Load a tokenizer, refusing the empty one that transformers builds if files are missing."""
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(name, **options)
    if len(tokenizer) <= len(tokenizer.all_special_tokens) + 2:
        raise ValueError("it has no tokenizer files. Save the tokenizer beside the weights.")
    return tokenizer


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]


@contextmanager
def quiet_loading() -> Iterator[None]:
    """Hide transformers' loading report and progress bars, then restore the caller's settings."""
    from transformers.utils import logging

    verbosity = logging.get_verbosity()
    hidden = {"disable": True}
    hook = logging.set_tqdm_hook(lambda bar, args, options: bar(*args, **options | hidden))
    logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        logging.set_tqdm_hook(hook)
