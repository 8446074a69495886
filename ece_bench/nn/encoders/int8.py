"""A frozen encoder's linear layers in 8-bit integers, for x86 processors."""

import torch
from torch import Tensor, nn

# Weights use 7 bits, since AVX2 adds two products in 16 bits and would overflow with 8.
WEIGHT_LEVELS, INPUT_LEVELS = 63, 255


def supports_int8(device: str) -> bool:
    """Whether oneDNN has fast integer kernels for `device`."""
    is_x86 = torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    return device == "cpu" and is_x86 and torch.backends.mkldnn.is_available()


class Int8Linear(nn.Module):
    """A linear layer with a scale for each output channel, and a range for each input token.

    So a token's result does not depend on the others in its batch.
    """

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        weight = layer.weight.detach()
        self.scales = weight.abs().amax(1).clamp(min=1e-12) / WEIGHT_LEVELS
        rounded = (weight / self.scales[:, None]).round()
        self.packed = torch.ops.onednn.qlinear_prepack(rounded.to(torch.int8), None)
        self.zero_points = torch.zeros(len(weight), dtype=torch.int64)
        # An input is `lowest + step * integer`. The part due to `lowest` needs no matrix product.
        bias = torch.zeros(len(weight)) if layer.bias is None else layer.bias.detach()
        self.offsets = torch.stack([rounded.sum(1) * self.scales, bias])

    def forward(self, vectors: Tensor) -> Tensor:
        rows = vectors.flatten(0, -2)
        lowest = rows.amin(1, keepdim=True)
        step = (rows.amax(1, keepdim=True) - lowest).clamp_(min=1e-12) / INPUT_LEVELS
        # The cast rounds down, so a half is added first.
        integers = torch.addcmul(0.5 - lowest / step, rows, 1 / step).to(torch.uint8)
        products = torch.ops.onednn.qlinear_pointwise(
            *(integers, 1.0, 0),
            *(self.packed, self.scales, self.zero_points, None),
            *(1.0, 0, torch.float32, "none", [], ""),
        )
        products.mul_(step).addcmul_(lowest, self.offsets[0]).add_(self.offsets[1])
        return products.view(*vectors.shape[:-1], -1)


def to_int8(model: nn.Module) -> nn.Module:
    """Replace every linear layer of a float32 `model`, in place."""
    for parent in list(model.modules()):
        for name, child in parent.named_children():
            if isinstance(child, nn.Linear):
                setattr(parent, name, Int8Linear(child))
    return model
