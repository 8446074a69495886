"""Plugs `speedups.attend` into Hugging Face's BERT-like models.

It computes the same attention. It trains faster on a CPU, and on a GPU it avoids the
synchronisation that the library needs to inspect the mask at every step.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from torch import Tensor, nn

from ece_bench.nn.speedups import attend

NAME = "ece_bench"
# Models whose attention is the plain scaled dot product; any other keeps its own.
SUPPORTED_MODELS = ("bert", "roberta", "xlm-roberta", "electra", "distilbert")


def use_fast_attention(model: Any) -> None:
    """Switch a Hugging Face model to our attention, if its architecture is supported."""
    from transformers import AttentionInterface, AttentionMaskInterface

    AttentionInterface.register(NAME, _attention)
    AttentionMaskInterface.register(NAME, _mask)
    if model.config.model_type in SUPPORTED_MODELS:
        model.set_attn_implementation(NAME)


@contextmanager
def stock_attention(module: nn.Module) -> Iterator[None]:
    """Use the library's own attention in `module` inside this block, for comparison."""
    models: list[Any] = [m for m in module.modules() if hasattr(m, "set_attn_implementation")]
    changed = [model for model in models if model.config._attn_implementation == NAME]
    for model in changed:
        model.set_attn_implementation("sdpa")
    try:
        yield
    finally:
        for model in changed:
            model.set_attn_implementation(NAME)


def _mask(*, attention_mask: Tensor, **_: Any) -> Tensor:
    return attention_mask[:, None, None]


def _attention(
    module: Any, query: Tensor, key: Tensor, value: Tensor, mask: Tensor, dropout: float, **_: Any
) -> tuple[Tensor, None]:
    return attend(query, key, value, mask, dropout).transpose(1, 2), None
