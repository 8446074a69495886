"""Floating-point formats: the choice of dtype, autocast, and the value of a masked logit."""

import torch

# Low enough to vanish in a softmax or sigmoid, but finite, so that gradients are never NaN.
MASKED_LOGIT = -1e4


def compute_dtype(precision: str, device: str) -> torch.dtype:
    """Resolve a precision setting. `auto` picks bfloat16 only if native, as emulation is slow."""
    if precision != "auto":
        return getattr(torch, precision)
    return torch.bfloat16 if has_native_bfloat16(device) else torch.float32


def has_native_bfloat16(device: str) -> bool:
    """Whether the device has instructions for bfloat16."""
    if device.startswith("cuda"):
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device == "cpu" and torch.cpu._is_avx512_bf16_supported()


def autocast(dtype: torch.dtype, device: str) -> torch.autocast:
    """Return an autocast context, which is enabled only if `dtype` is bfloat16."""
    return torch.autocast(
        torch.device(device).type, torch.bfloat16, enabled=dtype == torch.bfloat16
    )
