"""A simulated GPU: CPU tensors that claim to be on CUDA, and that keep CUDA's rules.

It finds mixed devices, `.numpy()` on the card and dtype clashes under CUDA's autocast. It says
nothing about kernels, speed or memory.
"""

from contextlib import contextmanager

import pytest
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map_only

CUDA = torch.device("cuda", 0)
# CUDA's autocast runs these in float32, and the CPU's does not.
FLOAT32 = {"cumsum", "exp", "layer_norm", "log", "log_softmax", "logsumexp", "normalize", "pow"}
FLOAT32 |= {"softmax", "softplus", "sum"}
# These take tensors of both devices, and leave each where it is.
MIXING = {"copy_", "__set__", "_has_compatible_shallow_copy_type"}


def on_card(tensor):
    return getattr(tensor.untyped_storage(), "on_card", False)


def is_card(device):
    return device is not None and torch.device(device).type == "cuda"


def placed(result, card):
    for tensor in tree_leaves(result):
        if isinstance(tensor, Tensor):
            tensor.untyped_storage().on_card = card
    return result


def moved(tensor, *args, copy=False, **kwargs):
    device, dtype, _, _ = torch._C._nn._parse_to(*args, **kwargs)
    card = on_card(tensor) if device is None else is_card(device)
    if args and isinstance(args[0], Tensor):
        card = on_card(args[0])
    return placed(tensor.to(dtype or tensor.dtype, copy=copy or card != on_card(tensor)), card)


class SimulatedCuda(TorchFunctionMode):
    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs, name = kwargs or {}, function.__name__
        if name in ("to", "cpu", "cuda"):
            return moved(*args, **kwargs) if name == "to" else moved(args[0], name)
        if name == "__get__" and on_card(args[0]):
            claims = {"device": CUDA, "is_cuda": True, "is_cpu": False}
            if function.__self__.__name__ in claims:
                return claims[function.__self__.__name__]
        if is_card(kwargs.get("device")):
            return placed(function(*args, **kwargs | {"device": "cpu"}), True)

        tensors = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, Tensor)]
        if name in MIXING or not any(map(on_card, tensors)):
            return function(*args, **kwargs)
        if name in ("numpy", "__array__"):
            raise TypeError("can't convert a cuda tensor to numpy")
        # A tensor on the card may be indexed from the CPU, and CPU scalars mix with anything.
        checked = tensors[:1] if name in ("__getitem__", "__setitem__") else tensors
        if not all(on_card(tensor) or tensor.dim() == 0 for tensor in checked):
            raise RuntimeError(f"{name}: expected all tensors to be on the same device")
        if name in FLOAT32 and torch.is_autocast_enabled("cpu"):
            args = tree_map_only(Tensor, lambda t: t.float() if t.is_floating_point() else t, args)
        return placed(function(*args, **kwargs), True)


@contextmanager
def simulated_cuda():
    autocast, is_autocast_enabled = torch.autocast, torch.is_autocast_enabled
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(torch, "autocast", lambda _, *args, **kw: autocast("cpu", *args, **kw))
        patch.setattr(torch, "is_autocast_enabled", lambda *_: is_autocast_enabled("cpu"))
        patch.setattr(torch.backends.cudnn, "is_acceptable", lambda _: False)
        patch.setattr(torch.cuda, "is_bf16_supported", lambda **_: True)
        patch.setattr(torch.cuda, "get_rng_state", lambda _: torch.get_rng_state())
        patch.setattr(torch.cuda, "set_rng_state", lambda state, _: torch.set_rng_state(state))
        with SimulatedCuda():
            yield
