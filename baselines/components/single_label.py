"""What the taggers that give each token one label have in common."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

import torch
from pydantic import NonNegativeFloat
from torch import Tensor, nn

from ece_bench.nn import Batch, Instance, Span
from ece_bench.nn.heads import logit
from ece_bench.settings import Settings

OUTSIDE = 0
# The label of padding, which cross_entropy ignores.
PADDING = -100
Owner = TypeVar("Owner")


class SingleLabelConfig(Settings):
    # Taken off O's score in decoding. An argument's probability is split among the types that
    # might own it, so O would win too often; the thresholds then cut the doubtful spans.
    outside_penalty: NonNegativeFloat = 1.5


def label_layer(width: int, labels: int, tagged_share: float) -> nn.Linear:
    """A layer that starts out predicting O at its base rate."""
    layer = nn.Linear(width, labels)
    nn.init.constant_(layer.bias, logit(tagged_share / labels))
    nn.init.zeros_(layer.bias[:1])
    return layer


def without_collisions(
    instance: Instance, claims: Iterable[tuple[Owner, Span]]
) -> Iterator[tuple[Owner, Span]]:
    """A span whose tokens are taken moves to a free occurrence of its string, or else is lost."""
    taken: set[int] = set()
    for owner, span in claims:
        for place in (span, *instance.occurrences(span)):
            tokens = range(place.first, place.last + 1)
            if taken.isdisjoint(tokens):
                taken.update(tokens)
                yield owner, place
                break


def label_tensor(batch: Batch, labels_of: Callable[[Instance], Sequence[int]]) -> Tensor:
    rows = [[*labels_of(i), *[PADDING] * (batch.length - len(i))] for i in batch.instances]
    return batch.tensor(rows)


def penalise_outside(scores: Tensor, penalty: float) -> Tensor:
    return torch.cat([scores[..., :1] - penalty, scores[..., 1:]], -1)


def labelled_tokens(
    labels: Tensor, probabilities: Tensor, batch: Batch
) -> list[list[tuple[int, float]]]:
    """For each text, each token's label and that label's probability."""
    chosen = probabilities.take_along_dim(labels[..., None], -1)[..., 0]
    rows = zip(labels.tolist(), chosen.tolist(), batch.lengths, strict=True)
    return [list(zip(row[:length], p[:length], strict=True)) for row, p, length in rows]
