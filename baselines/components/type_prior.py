"""The type-pair prior: learned biases that start at the training set's frequencies."""

from typing import Any, ClassVar

from torch import Tensor

from ece_bench.settings import Settings


class TypePriorConfig(Settings):
    """The setting of every baseline that scores pairs of types."""

    type_prior: bool = True

    former_values: ClassVar[dict[str, Any]] = {"type_prior": False}


def log_odds(counts: Tensor, totals: Tensor | int) -> Tensor:
    """Return the logit of counts / totals, smoothed so that an unseen pair stays possible."""
    return ((counts + 0.1) / (totals + 1)).clamp(max=0.5).logit()
