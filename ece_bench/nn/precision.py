"""The number format that a device computes in."""

import torch


def compute_dtype(precision: str, device: str) -> torch.dtype:
    """`auto` is bfloat16 only where it is native: emulated, it is many times slower."""
    if precision != "auto":
        return getattr(torch, precision)
    if device.startswith("cuda"):
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def autocast(dtype: torch.dtype, device: str) -> torch.autocast:
    return torch.autocast(
        torch.device(device).type, torch.bfloat16, enabled=dtype == torch.bfloat16
    )
