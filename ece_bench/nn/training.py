"""The one training loop."""

import math
import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ece_bench.adapter import Context, Epoch
from ece_bench.errors import TrainingError
from ece_bench.nn.batching import Batch, training_order
from ece_bench.nn.instances import Instance
from ece_bench.nn.network import Network
from ece_bench.nn.precision import autocast, compute_dtype
from ece_bench.nn.training_state import TrainingState, weights_of

# Reading the loss waits for the device, so it is not done at every step.
STEPS_BETWEEN_CHECKS = 20


def seed_torch(*parts: int) -> np.random.Generator:
    """Seeds torch from the parts, and returns a generator seeded from them too."""
    if torch.cuda.is_available():
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.use_deterministic_algorithms(True, warn_only=True)
    random = np.random.default_rng(parts)
    torch.manual_seed(random.integers(2**63))
    return random


class Updater:
    """AdamW with clipping, under the profile's precision."""

    def __init__(self, module: torch.nn.Module, context: Context) -> None:
        self.settings = context.profile.training
        self.device = context.device
        self.dtype = compute_dtype(self.settings.precision, self.device)
        self.parameters = list(module.parameters())
        groups: list[dict[str, Any]] = [
            {"params": [weight for weight in self.parameters if weight.dim() > 1]},
            {"params": [gain for gain in self.parameters if gain.dim() <= 1], "weight_decay": 0.0},
        ]
        self.optimiser = torch.optim.AdamW(
            groups, self.settings.learning_rate, weight_decay=self.settings.weight_decay, fused=True
        )

    def step(self, loss_of: Callable[[Batch], Tensor], batch: Batch, rate: float = 1.0) -> Tensor:
        """One update, at `rate` times the learning rate. Returns the loss a text."""
        for group in self.optimiser.param_groups:
            group["lr"] = self.settings.learning_rate * rate
        with autocast(self.dtype, self.device):
            loss = loss_of(batch) / len(batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.parameters, self.settings.clip_norm, foreach=True)
        self.optimiser.step()
        self.optimiser.zero_grad()
        return loss.detach()


def train_network(
    network: Network,
    instances: Sequence[Instance],
    dev_f1: Callable[[Network], float],
    context: Context,
    member: int,
) -> TrainingState:
    """Leaves the network with the weights of its best epoch on dev, the later one on a tie.

    Each epoch is seeded afresh, so a run resumed from `context.work_dir` repeats an unbroken one.
    """
    settings, members = context.profile.training, context.profile.training.members
    lengths = [len(instance) for instance in instances]
    steps = math.ceil(len(instances) / settings.batch_size)
    # A small dataset's longer epoch passes over it several times.
    passes = max(1, math.ceil(settings.min_steps / (steps * settings.epochs)))
    steps *= passes
    total = steps * settings.epochs
    length_step = network.encoder.length_step
    updater = Updater(network, context)
    file = Path(context.work_dir, f"member-{member}.safetensors") if context.work_dir else None
    state = TrainingState.resume(file, network, updater.optimiser)

    for epoch in range(len(state.curve), settings.epochs):
        started = time.process_time()
        random = seed_torch(context.seed, member, epoch + 1)
        order = [
            numbers
            for _ in range(passes)
            for numbers in training_order(lengths, settings.batch_size, length_step, random)
        ]
        stage = f"epoch {epoch + 1}/{settings.epochs}"
        if members > 1:
            stage = f"member {member + 1}/{members}, {stage}"
        network.train()
        summed_loss = torch.zeros((), device=context.device)
        for step, numbers in enumerate(order, epoch * steps + 1):
            batch = Batch([instances[number] for number in numbers], context.device, length_step)
            summed_loss += updater.step(network.loss, batch, _rate(step, total, settings.warmup))
            if step % STEPS_BETWEEN_CHECKS == 0 or step % steps == 0:
                if not summed_loss.isfinite():
                    raise TrainingError(
                        f"The loss became {summed_loss.item()} in {stage}, by step {step}. "
                        "Try a lower training.learning_rate."
                    )
                context.progress(stage, member * total + step, members * total)

        f1 = dev_f1(network)
        if all(f1 >= earlier.dev_f1 for earlier in state.curve):
            state.best = weights_of(network)
        loss = summed_loss.item() / steps
        state.curve.append(Epoch(member=member, epoch=epoch + 1, loss=loss, dev_f1=f1))
        state.core_seconds += time.process_time() - started
        if file:
            state.save(file, network, updater.optimiser)

    network.load_state_dict(state.best)
    state.best = {}
    return state


def _rate(step: int, total: int, warmup: float) -> float:
    """Linear warm-up, then linear decay."""
    rising = max(total * warmup, 1)
    return min(step / rising, (total - step + 1) / (total - rising + 1))
