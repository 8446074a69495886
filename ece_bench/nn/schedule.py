"""How long training lasts, and the learning rate at each step."""

import math
from collections.abc import Sequence

from ece_bench.config.profile import TrainingSettings


class Schedule:
    """The step counts, learning rate and early stopping of one training run."""

    def __init__(self, settings: TrainingSettings, instances: int) -> None:
        self.settings = settings
        batches = math.ceil(instances / settings.batch_size)
        fewest_epochs = min(settings.epochs, (settings.patience or settings.epochs) + 1)
        # On a small dataset, one epoch makes several passes over the data.
        self.passes = max(1, math.ceil(settings.min_steps / (batches * fewest_epochs)))
        self.epoch_steps = batches * self.passes
        self.max_steps = self.epoch_steps * settings.epochs

    def rate(self, step: int) -> float:
        """Return the learning rate's multiplier at `step`, counted from 1."""
        if self.settings.schedule == "constant":
            return min(step / max(self.epoch_steps * self.settings.warmup, 1), 1)
        warmup = max(self.max_steps * self.settings.warmup, 1)
        return min(step / warmup, (self.max_steps - step + 1) / (self.max_steps - warmup + 1))

    def is_finished(self, dev_scores: Sequence[float]) -> bool:
        """Whether to stop after the epochs that gave `dev_scores`."""
        if len(dev_scores) >= self.settings.epochs:
            return True
        # Do not stop early at a score of 0: the model has not started to learn.
        if self.settings.patience is None or not any(dev_scores):
            return False
        best_epoch = dev_scores.index(max(dev_scores)) + 1
        return len(dev_scores) - best_epoch >= self.settings.patience
