"""Deterministic training on CUDA. A CPU's kernels always are."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch.utils import deterministic


@contextmanager
def deterministic_kernels(device: str, *, strict: bool = True) -> Iterator[None]:
    """Use deterministic kernels on CUDA inside this block.

    An operation that has none raises if `strict`, and otherwise warns. Fused attention has a
    deterministic gradient only if `strict`.
    """
    if not device.startswith("cuda"):
        yield
        return
    was_enabled = torch.are_deterministic_algorithms_enabled()
    was_warning = torch.is_deterministic_algorithms_warn_only_enabled()
    was_filling = deterministic.fill_uninitialized_memory  # type: ignore[attr-defined]
    torch.use_deterministic_algorithms(True, warn_only=not strict)
    # Filling each new tensor with NaN helps only code that reads memory before writing it.
    deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]
    try:
        yield
    finally:
        torch.use_deterministic_algorithms(was_enabled, warn_only=was_warning)
        deterministic.fill_uninitialized_memory = was_filling  # type: ignore[attr-defined]


def lacks_deterministic_kernel(error: RuntimeError) -> bool:
    """Whether `error` is torch's refusal of an operation under strict `deterministic_kernels`."""
    return "use_deterministic_algorithms" in str(error)
