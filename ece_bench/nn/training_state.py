"""What training stores after each epoch, to go on from there."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.optim import Optimizer

from ece_bench.adapter import Epoch
from ece_bench.atomic import replacing


def weights_of(module: nn.Module) -> dict[str, Tensor]:
    """A copy on the CPU, in which no two tensors share memory."""
    return {name: t.to("cpu", copy=True).contiguous() for name, t in module.state_dict().items()}


@dataclass
class TrainingState:
    curve: list[Epoch] = field(default_factory=list)
    best: dict[str, Tensor] = field(default_factory=dict)
    core_seconds: float = 0.0
    resumed_core_seconds: float = 0.0

    def save(self, file: Path, network: nn.Module, optimiser: Optimizer) -> None:
        parts = {"best": self.best, "last": weights_of(network)}
        parts |= {
            str(number): moments for number, moments in optimiser.state_dict()["state"].items()
        }
        tensors = {f"{part}/{name}": t for part in parts for name, t in parts[part].items()}
        metadata = {
            "curve": json.dumps([epoch.model_dump() for epoch in self.curve]),
            "core_seconds": str(self.core_seconds),
        }
        file.parent.mkdir(parents=True, exist_ok=True)
        with replacing(file) as partial:
            save_file(tensors, partial, metadata)

    @classmethod
    def resume(cls, file: Path | None, network: nn.Module, optimiser: Optimizer) -> Self:
        """Restores the network and optimiser if `file` exists; else the state before training."""
        if file is None or not file.exists():
            return cls()
        parts: dict[str, dict[str, Tensor]] = defaultdict(dict)
        with safe_open(file, "pt") as stored:
            metadata = stored.metadata()
            for key in stored.keys():  # noqa: SIM118 (not a mapping)
                part, name = key.split("/", 1)
                parts[part][name] = stored.get_tensor(key).clone()
        best = parts.pop("best")
        network.load_state_dict(parts.pop("last"))
        moments = {int(number): tensors for number, tensors in parts.items()}
        optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
        curve = [Epoch(**epoch) for epoch in json.loads(metadata["curve"])]
        seconds = float(metadata["core_seconds"])
        return cls(curve, best, seconds, resumed_core_seconds=seconds)
