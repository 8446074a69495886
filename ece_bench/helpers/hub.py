"""Finding a pretrained encoder's files: in a folder, in the local cache, or on the Hub."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ece_bench.schema import Language

Loaded = TypeVar("Loaded")

DEFAULT_ENCODERS: dict[Language, str] = {
    "zh": "google-bert/bert-base-chinese",
    "en": "google-bert/bert-base-cased",
}
# The default encoders are pinned, so that a new upload cannot move a result.
REVISIONS = {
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


def load_local_first(load: Callable[..., Loaded], name: str, **options: Any) -> Loaded:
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
    from huggingface_hub import hf_hub_download

    default = EncoderSize()
    try:
        file = Path(name, "config.json")
        if not Path(name).is_dir():
            file = Path(load_local_first(hf_hub_download, name, filename=file.name))
        config = json.loads(file.read_bytes())
    except (OSError, ValueError):
        return default  # The worker that loads the encoder reports the cause.
    return EncoderSize(
        config.get("num_hidden_layers", config.get("n_layers", default.layers)),
        config.get("hidden_size", config.get("dim", default.width)),
        config.get("vocab_size", default.vocabulary),
    )
