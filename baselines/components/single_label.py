"""Shared code for the taggers that give each token exactly one label."""

from collections.abc import Iterable, Iterator, Sequence

import torch
from pydantic import NonNegativeFloat
from torch import Tensor, nn

from ece_bench.nn import Batch, Instance, Span
from ece_bench.nn.heads import logit
from ece_bench.settings import Settings

OUTSIDE = 0
# The label of padding, which cross_entropy ignores.
PADDING = -100


class SingleLabelConfig(Settings):
    """The setting of every single-label tagger."""

    # Subtracted from the logit of O in decoding. An argument's probability is split among several
    # types, so O would otherwise win too often. The thresholds then remove doubtful spans.
    outside_penalty: NonNegativeFloat = 1.5


def label_layer(width: int, labels: int, tagged_share: float, layers: int = 1) -> nn.Linear:
    """Return a linear layer whose initial softmax gives about `tagged_share` to non-O labels.

    Its outputs are the labels of each layer of tags in turn.
    """
    layer = nn.Linear(width, layers * labels)
    nn.init.constant_(layer.bias, logit(tagged_share / labels))
    nn.init.zeros_(layer.bias[::labels])
    return layer


def without_collisions[Key](
    instance: Instance, spans: Iterable[tuple[Key, Span]]
) -> Iterator[tuple[Key, Span]]:
    """Yield disjoint spans, each with its key.

    A span that overlaps an earlier one moves to a free occurrence of its string, or is dropped.
    """
    taken: set[int] = set()
    for key, span in spans:
        for occurrence in (span, *instance.occurrences(span)):
            tokens = range(occurrence.first, occurrence.last + 1)
            if taken.isdisjoint(tokens):
                taken.update(tokens)
                yield key, occurrence
                break


def label_tensor(batch: Batch, rows: Iterable[Sequence[int]]) -> Tensor:
    """Return rows of labels as [rows, tokens], padded with PADDING."""
    return batch.tensor([[*row, *[PADDING] * (batch.length - len(row))] for row in rows])


def penalise_outside(scores: Tensor, penalty: float) -> Tensor:
    """Subtract `penalty` from the score of O, in `scores` [..., labels]."""
    return torch.cat([scores[..., :1] - penalty, scores[..., 1:]], -1)


def labelled_tokens(
    labels: Tensor, probabilities: Tensor, batch: Batch
) -> list[list[tuple[int, float]]]:
    """Return each text's (label, probability) for each token, without padding."""
    chosen = probabilities.take_along_dim(labels[..., None], -1)[..., 0]
    rows = zip(labels.tolist(), chosen.tolist(), batch.lengths, strict=True)
    return [list(zip(row[:length], p[:length], strict=True)) for row, p, length in rows]
