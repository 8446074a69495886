"""What a network is built from: label counts, statistics of the training set, an encoder."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ece_bench.nn.encoder import Encoder, Needs
from ece_bench.nn.instances import Instance
from ece_bench.settings import Settings


class TrainingStatistics(Settings):
    instances: int
    arguments_per_token: float
    longest_span: int
    type_pairs: list[list[int]]  # [cause type][effect type]
    type_roles: list[list[int]]  # [type][role]

    @classmethod
    def of(cls, instances: Sequence[Instance], types: int, roles: int) -> Self:
        type_pairs, type_roles = np.zeros((types, types), int), np.zeros((types, roles), int)
        longest = 1
        for pair in (pair for instance in instances for pair in instance.pairs):
            type_pairs[pair.types] += 1
            for event in pair.events:
                for span in event.spans:
                    type_roles[event.type, span.role] += 1
                    longest = max(longest, span.last - span.first + 1)
        return cls(
            instances=len(instances),
            arguments_per_token=max(type_roles.sum(), 1) / sum(map(len, instances)),
            longest_span=longest,
            type_pairs=type_pairs.tolist(),
            type_roles=type_roles.tolist(),
        )


@dataclass(frozen=True)
class Task:
    types: int
    roles: int
    statistics: TrainingStatistics
    # Candidates less probable than this pass no threshold, and may be dropped.
    floor: float
    build_encoder: Callable[[Needs], Encoder]

    def encoder(
        self, *, types: bool = False, shared_prefix: bool = False, marks: int = 0
    ) -> Encoder:
        """A new encoder of the profile's kind; see `Needs`."""
        return self.build_encoder(Needs(types, shared_prefix, marks))
