"""The loss on type pairs that PairFirst and TriggerLink share."""

from collections.abc import Sequence

from pydantic import NonNegativeFloat, PositiveInt
from torch import Tensor

from ece_bench.nn import Batch
from ece_bench.nn.losses import sparse_cross_entropy
from ece_bench.settings import Settings

from .type_pair_first import Link


class PairFirstConfig(Settings):
    """PairFirst's settings, which TriggerLink has too."""

    pointer_width: PositiveInt = 256
    # Weights of two auxiliary losses: a softmax over a text's type pairs, and a binary loss on
    # the cause types and effect types separately, which lets rare pairs learn from common ones.
    competition: NonNegativeFloat = 2.0
    side_types: NonNegativeFloat = 1.0


def type_pair_loss(
    logits: Tensor, sides: Tensor, links: Sequence[Link], batch: Batch, config: PairFirstConfig
) -> Tensor:
    """Return the summed loss of `logits` [texts, causes, effects] and `sides` [texts, 2, types]."""
    log_probabilities = logits.flatten(1).log_softmax(1).view(logits.shape)
    competition_loss = -log_probabilities[batch.index(links, 3)].sum()
    side_types = [(text, *side) for text, *types in links for side in enumerate(types)]
    return (
        sparse_cross_entropy(logits, links, batch)
        + config.competition * competition_loss
        + config.side_types * sparse_cross_entropy(sides, side_types, batch)
    )
