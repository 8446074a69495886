"""PairFirst: decide the type pair, then point at its arguments.

Deciding the type pair first was also done for CCKS 2021, by github.com/taojingcong/ccks2021FEE.
"""

from collections.abc import Sequence
from typing import Any

from torch import Tensor, nn

from ece_bench.nn import Batch, Task, TokenPair
from ece_bench.nn.encoders.base import Encoded
from ece_bench.nn.heads import TypeHead

from .components.joint_confidence import joint_confidence
from .components.span_pointer import SpanPointer
from .components.type_pair_first import Link, PairRows, TypePairAdapter, TypePairNetwork
from .components.type_pair_loss import PairFirstConfig, type_pair_loss


class PairFirstNetwork(TypePairNetwork):
    """Scores type pairs, then spans conditioned on each pair: P(pair) P(argument | pair)."""

    def __init__(self, config: PairFirstConfig, task: Task) -> None:
        super().__init__(config, task, type_prior=True)
        width = self.encoder.width
        self.side_head = TypeHead(width, 2 * task.types)
        self.side_reading = nn.Linear(width, width)  # projects the pooled vectors
        self.arguments = SpanPointer(task, width, 2 * width, config.pointer_width)
        self.register_load_state_dict_pre_hook(_upgrade_format_1)

    def _links_and_sides(self, encoded: Encoded, batch: Batch) -> tuple[Tensor, Tensor]:
        """Return logits [texts, cause types, effect types] and [texts, sides, types].

        Each type gets two attention-pooled vectors, one as a cause and one as an effect.
        """
        sides, pooled = self.side_head(encoded.tokens, batch.mask)
        as_cause, as_effect = self.side_reading(pooled).chunk(2, 1)
        links = self.type_links(encoded.types + as_cause, encoded.types + as_effect)
        return links, sides.unflatten(1, (2, -1))

    def link_logits(self, encoded: Encoded, batch: Batch) -> Tensor:
        return self._links_and_sides(encoded, batch)[0]

    def link_loss(self, encoded: Encoded, links: Sequence[Link], batch: Batch) -> Tensor:
        return type_pair_loss(*self._links_and_sides(encoded, batch), links, batch, self.config)

    def argument_loss(self, rows: PairRows, batch: Batch) -> Tensor:
        return self.arguments.loss(rows, batch)

    def pairs(self, rows: PairRows, batch: Batch) -> list[list[TokenPair]]:
        return [[joint_confidence(pair)] for pair in self.arguments.pairs(rows, batch)]


def _upgrade_format_1(_: nn.Module, weights: dict[str, Tensor], prefix: str, *__: Any) -> None:
    """Rename the span pointer's layers, which release 0.1.0 kept directly in the network."""
    for name in [name.removeprefix(prefix) for name in weights if name.startswith(prefix)]:
        if name.startswith(("modulation.", "lstm.", "pointer.")):
            weights[f"{prefix}arguments.{name}"] = weights.pop(prefix + name)


class PairFirst(TypePairAdapter):
    """The PairFirst model."""

    Config = PairFirstConfig
    network = PairFirstNetwork
