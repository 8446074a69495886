"""The number format that a device computes in."""

import torch


def compute_dtype(precision: str, device: str) -> torch.dtype:
    """`auto` is bfloat16 only where it is native: emulated, it is many times slower."""
    if precision != "auto":
        return getattr(torch, precision)
    return torch.bfloat16 if has_native_bfloat16(device) else torch.float32


def has_native_bfloat16(device: str) -> bool:
    """Whether the device has instructions for bfloat16."""
    if device.startswith("cuda"):
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device == "cpu" and torch.cpu._is_avx512_bf16_supported()


def autocast(dtype: torch.dtype, device: str) -> torch.autocast:
    return torch.autocast(
        torch.device(device).type, torch.bfloat16, enabled=dtype == torch.bfloat16
    )
