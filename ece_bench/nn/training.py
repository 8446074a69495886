"""The training loop that all neural models share."""

from collections.abc import Callable, Sequence, Sized
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ece_bench.adapter import Context, Epoch
from ece_bench.errors import TrainingError
from ece_bench.nn.batching import Batch, training_order
from ece_bench.nn.determinism import deterministic_kernels, lacks_deterministic_kernel
from ece_bench.nn.instances import Instance
from ece_bench.nn.network import Network
from ece_bench.nn.precision import autocast, compute_dtype
from ece_bench.nn.schedule import Schedule
from ece_bench.nn.training_state import TrainingState, weights_of
from ece_bench.nn.weight_average import WeightAverage

# Reading the loss synchronises with the GPU, so it is not done at every step.
STEPS_BETWEEN_CHECKS = 20


def seed_torch(*parts: int) -> np.random.Generator:
    """Seed torch from `parts`, and return a NumPy generator seeded from them too."""
    random = np.random.default_rng(parts)
    torch.manual_seed(random.integers(2**63))
    return random


class Updater:
    """Makes AdamW steps with gradient clipping, in the profile's precision."""

    def __init__(self, module: torch.nn.Module, context: Context) -> None:
        self.settings = context.profile.training
        self.device = context.device
        self.dtype = compute_dtype(self.settings.precision, self.device)
        self.is_deterministic = True
        self.parameters = list(module.parameters())
        groups: list[dict[str, Any]] = [
            {"params": [weight for weight in self.parameters if weight.dim() > 1]},
            {"params": [gain for gain in self.parameters if gain.dim() <= 1], "weight_decay": 0.0},
        ]
        self.optimiser = torch.optim.AdamW(
            groups, self.settings.learning_rate, weight_decay=self.settings.weight_decay, fused=True
        )

    def step[Item: Sized](
        self, compute_loss: Callable[[Item], Tensor], batch: Item, rate: float = 1.0
    ) -> Tensor:
        """Make one update at `rate` times the learning rate, and return the mean loss per text."""
        for group in self.optimiser.param_groups:
            group["lr"] = self.settings.learning_rate * rate
        try:
            loss = self._backpropagate(compute_loss, batch)
        except RuntimeError as error:
            if not (self.is_deterministic and lacks_deterministic_kernel(error)):
                raise
            # A user's model still trains, and torch's warning names the operation.
            self.is_deterministic = False
            self.optimiser.zero_grad()
            loss = self._backpropagate(compute_loss, batch)
        torch.nn.utils.clip_grad_norm_(self.parameters, self.settings.clip_norm, foreach=True)
        self.optimiser.step()
        self.optimiser.zero_grad()
        return loss

    def _backpropagate[Item: Sized](
        self, compute_loss: Callable[[Item], Tensor], batch: Item
    ) -> Tensor:
        with deterministic_kernels(self.device, strict=self.is_deterministic):
            with autocast(self.dtype, self.device):
                loss = compute_loss(batch) / len(batch)
            loss.backward()
        return loss.detach()


def train_network(
    network: Network,
    instances: Sequence[Instance],
    dev_f1: Callable[[Network], float],
    context: Context,
    member: int,
) -> tuple[list[Epoch], float]:
    """Train a `Network` with `train_module`."""
    step = network.encoder.length_step

    def loss(chosen: Sequence[Instance]) -> Tensor:
        return network.loss(Batch(chosen, context.device, step))

    return train_module(network, instances, loss, lambda: dev_f1(network), context, member, step)


def train_module[Item: Sized](
    network: torch.nn.Module,
    instances: Sequence[Item],
    batch_loss: Callable[[Sequence[Item]], Tensor],
    dev_f1: Callable[[], float],
    context: Context,
    member: int = 0,
    length_step: int = 1,
) -> tuple[list[Epoch], float]:
    """Train, and leave the network with the weights of its best epoch on dev (the later on a tie).

    A run resumed from `context.work_dir` gives the same weights as an undisturbed one.

    Args:
        network: Any module, on the context's device.
        instances: The training items. Those of equal `len`, rounded up to `length_step`, are
            batched together.
        batch_loss: Returns the loss of some instances, summed over them.
        dev_f1: Returns the network's score on dev.
        context: Its profile has the training settings.
        member: The network's place in an ensemble.

    Returns:
        The learning curve, and the core-seconds that were spent before resuming.
    """
    settings, members = context.profile.training, context.profile.training.members
    schedule = Schedule(settings, len(instances))
    lengths = [len(instance) for instance in instances]
    updater = Updater(network, context)
    average = WeightAverage(network, settings.average_epochs * schedule.epoch_steps)
    file = Path(context.work_dir, f"member-{member}.safetensors") if context.work_dir else None
    state = TrainingState(file, network, updater.optimiser, average)
    state.resume()

    while not schedule.is_finished([epoch.dev_f1 for epoch in state.curve]):
        epoch = len(state.curve) + 1
        random = seed_torch(context.seed, member, epoch)
        order = [
            indices
            for _ in range(schedule.passes)
            for indices in training_order(lengths, settings.batch_size, length_step, random)
        ]
        if steps_done := state.step - (epoch - 1) * schedule.epoch_steps:
            state.restore_generators()
        stage = f"epoch {epoch}{' of at most ' if settings.patience else '/'}{settings.epochs}"
        if members > 1:
            stage = f"member {member + 1}/{members}, {stage}"

        network.train()
        for indices in order[steps_done:]:
            state.step += 1
            batch = [instances[index] for index in indices]
            state.epoch_loss += updater.step(batch_loss, batch, schedule.rate(state.step))
            average.update(state.step)
            if state.step % STEPS_BETWEEN_CHECKS == 0 or state.step % schedule.epoch_steps == 0:
                if not state.epoch_loss.isfinite():
                    raise TrainingError(
                        f"The loss became {state.epoch_loss.item()} in {stage}, by step "
                        f"{state.step}. Try a lower training.learning_rate, or the model's own "
                        "learning_rate if it has one."
                    )
                done = member * schedule.max_steps + state.step
                context.progress(stage, done, members * schedule.max_steps)
            state.save_if_due()

        with average.applied():
            f1 = dev_f1()
            if all(f1 >= earlier.dev_f1 for earlier in state.curve):
                state.best = weights_of(network)
        loss = state.epoch_loss.item() / schedule.epoch_steps
        state.curve.append(Epoch(member=member, epoch=epoch, loss=loss, dev_f1=f1))
        state.epoch_loss.zero_()
        state.save()

    network.load_state_dict(state.best)
    return state.curve, state.resumed_core_seconds
