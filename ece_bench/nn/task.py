"""What a network is built from: label counts, statistics of the training set, an encoder."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from torch import Tensor

from ece_bench.nn.encoders.base import Encoder, EncoderOptions
from ece_bench.nn.instances import Instance
from ece_bench.schema import MainMetric
from ece_bench.settings import Settings


class TrainingStatistics(Settings):
    """Counts over the training set, for initial biases and search limits."""

    instances: int
    arguments_per_token: float
    longest_span: int  # in tokens
    most_pairs: int  # in one instance
    type_pairs: list[list[int]]  # [cause type][effect type]
    type_roles: list[list[int]]  # [type][role]
    # What the model was asked for. A checkpoint keeps these with the counts.
    main_metric: MainMetric = "ece"
    span_events: bool = False

    @classmethod
    def of(cls, instances: Sequence[Instance], types: int, roles: int, **asked: Any) -> Self:
        """Count over `instances`, given the numbers of event types and roles.

        `asked` gives the fields that are not counts.
        """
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
            **asked,
        )


@dataclass(frozen=True)
class Task:
    """What a network's constructor receives, besides its config.

    Attributes:
        types: The number of event types.
        roles: The number of argument roles.
        statistics: Counts over the training set.
        floor: A probability below every threshold. Candidates under it may be dropped.
        most_pairs: The limit on candidate pairs per text, which keeps an untrained model fast.
        build_encoder: The factory behind `encoder`.
    """

    types: int
    roles: int
    statistics: TrainingStatistics
    floor: float
    most_pairs: int
    build_encoder: Callable[[EncoderOptions], Encoder]

    @property
    def span_events(self) -> bool:
        """Whether the model is to make each span an event of its own: see `Network.pairs_spans`."""
        return self.statistics.span_events

    def encoder(
        self, *, types: bool = False, shared_prefix: bool = False, marks: int = 0
    ) -> Encoder:
        """Build a new encoder of the profile's kind. `EncoderOptions` explains the arguments."""
        return self.build_encoder(EncoderOptions(types, shared_prefix, marks))

    def likely(
        self, probabilities: Tensor, *, per_pair: int = 1, floor: float | None = None
    ) -> list[list[tuple[list[int], float]]]:
        """Select each row's top-k probabilities, leaving out those below the floor.

        Args:
            probabilities: [rows, ...], where a row is usually a text. Set padding to 0 first.
            per_pair: The entries to allow for each pair: k is `per_pair * most_pairs`.
            floor: The lowest probability to keep, instead of `self.floor`.

        Returns:
            For each row, a list of (index within the row, probability), in index order.
        """
        flat, k = probabilities.flatten(1), per_pair * self.most_pairs
        keep = flat >= (self.floor if floor is None else floor)
        if keep.count_nonzero(1).max() > k:
            keep &= keep.new_zeros(flat.shape).scatter_(1, flat.topk(k).indices, True)
        indices = keep.view(probabilities.shape).nonzero()
        values = probabilities[indices.unbind(1)]
        rows: list[list[tuple[list[int], float]]] = [[] for _ in flat]
        for (row, *index), probability in zip(indices.tolist(), values.tolist(), strict=True):
            rows[row].append((index, probability))
        return rows
