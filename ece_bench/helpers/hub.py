"""Finding a pretrained encoder's files: in a folder, in the local cache, or on the Hub."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from ece_bench.schema import Language

DEFAULT_ENCODERS: dict[Language, str] = {
    "zh": "google-bert/bert-base-chinese",
    "en": "google-bert/bert-base-cased",
}
MULTILINGUAL_ENCODER = "FacebookAI/xlm-roberta-base"
DEFAULT_ENCODER_DECODER = "google/flan-t5-small"
# The default models are pinned, so that a new upload cannot move a result.
REVISIONS = {
    MULTILINGUAL_ENCODER: "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
    DEFAULT_ENCODER_DECODER: "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab",
    DEFAULT_ENCODERS["zh"]: "8f23c25b06e129b6c986331a13d8d025a92cf0ea",
    DEFAULT_ENCODERS["en"]: "cd5ef92a9fb2f889e972770a36d4ed042daf221e",
}


class EncoderSize(NamedTuple):
    """The sizes that decide an encoder's memory use. The defaults are BERT-base's."""

    layers: int = 12
    width: int = 768
    vocabulary: int = 30_000

    @property
    def parameters(self) -> int:
        """An estimate: the embeddings, and 12 x width² for each transformer layer."""
        return self.vocabulary * self.width + 12 * self.layers * self.width**2


def load_local_first[Loaded](load: Callable[..., Loaded], name: str, **options: Any) -> Loaded:
    """Call a Hugging Face loader on local files, and use the network only if that fails."""
    options["revision"] = REVISIONS.get(name)
    try:
        return load(name, local_files_only=True, **options)
    except (OSError, ValueError):
        if Path(name).is_dir():
            raise
    return load(name, **options)


def encoder_size(name: str) -> EncoderSize:
    """Read from the encoder's config.json, without importing torch."""
    config, default = _read_config(name), EncoderSize()
    return EncoderSize(
        config.get("num_hidden_layers", config.get("n_layers", default.layers)),
        config.get("hidden_size", config.get("dim", default.width)),
        config.get("vocab_size", default.vocabulary),
    )


def encoder_decoder_parameters(name: str) -> int:
    """Estimate an encoder-decoder's parameters from its config.json, without importing torch."""
    config = _read_config(name)
    layers = config.get("num_layers", config.get("encoder_layers", EncoderSize().layers))
    size = EncoderSize(layers, config.get("d_model", 768), config.get("vocab_size", 30_000))
    return 2 * size.parameters


def _read_config(name: str) -> dict[str, Any]:
    from huggingface_hub import hf_hub_download

    try:
        file = Path(name, "config.json")
        if not Path(name).is_dir():
            file = Path(load_local_first(hf_hub_download, name, filename=file.name))
        return json.loads(file.read_bytes())
    except (OSError, ValueError):
        return {}  # The worker that loads the model reports the cause.
