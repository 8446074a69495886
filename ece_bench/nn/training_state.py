"""The state needed to resume training, in one safetensors file."""

import logging
import time
from collections import defaultdict
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.optim import Optimizer

from ece_bench.adapter import Epoch
from ece_bench.helpers.atomic import replacing
from ece_bench.nn.weight_average import WeightAverage
from ece_bench.settings import Settings

# Within an epoch, the state is saved this often.
SAVE_SECONDS = 180.0


def weights_of(module: nn.Module) -> dict[str, Tensor]:
    """Copy the module's state dict to the CPU, with no memory shared between tensors."""
    return {name: t.to("cpu", copy=True).contiguous() for name, t in module.state_dict().items()}


class _Counters(Settings):
    step: int
    curve: list[Epoch]
    core_seconds: float


class TrainingState:
    """The progress of one network's training. With no `file`, nothing is saved."""

    def __init__(
        self, file: Path | None, network: nn.Module, optimiser: Optimizer, average: WeightAverage
    ) -> None:
        self.file, self.network, self.optimiser, self.average = file, network, optimiser, average
        self.device = next(network.parameters()).device
        self.step = 0
        self.curve: list[Epoch] = []
        # The weights of the best epoch so far, and the summed loss of the current epoch.
        self.best: dict[str, Tensor] = {}
        self.epoch_loss = torch.zeros((), device=self.device)
        self.resumed_core_seconds = 0.0
        self._generators: dict[str, Tensor] = {}
        self._started, self._saved = time.process_time(), time.monotonic()

    def save_if_due(self) -> None:
        """Save unless the last save was less than SAVE_SECONDS ago."""
        if time.monotonic() - self._saved >= SAVE_SECONDS:
            self.save()

    def save(self) -> None:
        """Write the state to its file atomically."""
        if self.file is None:
            return
        generators = {"cpu": torch.get_rng_state()}
        if self.device.type == "cuda":
            generators["cuda"] = torch.cuda.get_rng_state(self.device)
        moments = self.optimiser.state_dict()["state"]
        parts = {
            "best": self.best,
            "last": weights_of(self.network),
            "average": self.average.weights,
            "generators": generators,
            "epoch": {"loss": self.epoch_loss},
            **{str(index): tensors for index, tensors in moments.items()},
        }
        tensors = {f"{part}/{name}": t.cpu() for part in parts for name, t in parts[part].items()}
        seconds = self.resumed_core_seconds + time.process_time() - self._started
        counters = _Counters(step=self.step, curve=self.curve, core_seconds=seconds)
        self.file.parent.mkdir(parents=True, exist_ok=True)
        with replacing(self.file) as partial:
            save_file(tensors, partial, {"counters": counters.model_dump_json()})
        self._saved = time.monotonic()

    def resume(self) -> None:
        """Restore what `save` wrote, if anything. A damaged file is ignored with a warning."""
        if self.file is None or not self.file.exists():
            return
        parts: dict[str, dict[str, Tensor]] = defaultdict(dict)
        try:
            with safe_open(self.file, "pt") as stored:
                counters = _Counters.model_validate_json((stored.metadata() or {})["counters"])
                for key in stored.keys():  # noqa: SIM118 (not a mapping)
                    part, name = key.split("/", 1)
                    parts[part][name] = stored.get_tensor(key).clone()
        except (SafetensorError, KeyError, ValueError):
            logging.getLogger(__name__).warning(f"{self.file} is damaged; training starts again.")
            return
        self.step, self.curve = counters.step, counters.curve
        self.resumed_core_seconds = counters.core_seconds
        self.best, self._generators = parts["best"], parts["generators"]
        self.epoch_loss.copy_(parts["epoch"]["loss"])
        self.network.load_state_dict(parts["last"])
        for name, weight in self.average.weights.items():
            weight.copy_(parts["average"][name])
        moments = {int(part): tensors for part, tensors in parts.items() if part.isdigit()}
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": moments})

    def restore_generators(self) -> None:
        """Restore the random state that `resume` read."""
        torch.set_rng_state(self._generators["cpu"])
        if self.device.type == "cuda" and "cuda" in self._generators:
            torch.cuda.set_rng_state(self._generators["cuda"], self.device)


def precisions_so_far(precision: str, work_dir: Path | None) -> str:
    """Note this attempt's precision, and name those of all: `auto` differs between processors."""
    if work_dir is None:
        return precision
    (work_dir / f"precision.{precision}").touch()
    return " and ".join(sorted(mark.suffix[1:] for mark in work_dir.glob("precision.*")))
