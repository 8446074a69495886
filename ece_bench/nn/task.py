"""What a network is built from: label counts, statistics of the training set, an encoder."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from torch import Tensor

from ece_bench.nn.encoders.base import Encoder, EncoderOptions
from ece_bench.nn.instances import Instance
from ece_bench.settings import Settings


class TrainingStatistics(Settings):
    instances: int
    arguments_per_token: float
    longest_span: int
    most_pairs: int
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
            most_pairs=max(len(instance.pairs) for instance in instances),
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
    # The most pairs that one instance is searched for, so that an untrained model stays quick.
    most_pairs: int
    build_encoder: Callable[[EncoderOptions], Encoder]

    def encoder(
        self, *, types: bool = False, shared_prefix: bool = False, marks: int = 0
    ) -> Encoder:
        """A new encoder of the profile's kind; see `EncoderOptions`."""
        return self.build_encoder(EncoderOptions(types, shared_prefix, marks))

    def likely(
        self, probabilities: Tensor, *, per_pair: int = 1, floor: float | None = None
    ) -> list[list[tuple[list[int], float]]]:
        """For each row (first dimension), the index and probability of its cells that reach the
        floor: the likeliest `per_pair` times `most_pairs` of them at most."""
        flat, most = probabilities.flatten(1), per_pair * self.most_pairs
        passing = flat >= (floor or self.floor)
        if passing.count_nonzero(1).max() > most:
            passing &= passing.new_zeros(flat.shape).scatter_(1, flat.topk(most).indices, True)
        cells = passing.view(probabilities.shape).nonzero()
        values = probabilities[cells.unbind(1)]
        rows: list[list[tuple[list[int], float]]] = [[] for _ in flat]
        for (row, *cell), probability in zip(cells.tolist(), values.tolist(), strict=True):
            rows[row].append((cell, probability))
        return rows
