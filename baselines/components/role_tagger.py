"""PLMEE's argument extractor (Yang et al., 2019), which CasECE uses too."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ece_bench.nn import Batch, Span, Task, TokenEvent
from ece_bench.nn.heads import sparse_linear
from ece_bench.nn.losses import sparse_cross_entropy
from ece_bench.nn.span_events import in_layers, nesting_layers
from ece_bench.nn.spans import END, START, decode_spans, most_probable


def role_importance(type_roles: Tensor) -> Tensor:
    """Return loss weights [types, roles] from the counts `type_roles`, with a mean of 1.

    They are the softmax over roles of role frequency x inverse event frequency.
    """
    frequency = type_roles / type_roles.sum(1, keepdim=True).clamp(min=1)
    inverse_event_frequency = (len(type_roles) / (type_roles > 0).sum(0).clamp(min=1)).log()
    return (frequency * inverse_event_frequency).softmax(1) * type_roles.shape[1]


def boundary_cells(event: TokenEvent, roles: int, layers: int) -> list[tuple[int, int, int]]:
    """Return (token, channel, boundary) for each argument's start and end.

    The channel is layer * roles + role.
    """
    return [
        (token, layer * roles + role, boundary)
        for layer, spans in enumerate(in_layers(((s.role, s) for s in event.spans), layers))
        for role, span in spans
        for boundary, token in ((START, span.first), (END, span.last))
    ]


def spans_of(cells: Sequence[tuple[Sequence[int], float]], roles: int) -> tuple[Span, ...]:
    """Decode scored (token, channel, boundary) cells into spans.

    Confident boundaries are matched first, so that an improbable one cannot split their span.
    """
    spans: list[Span] = []
    for threshold in (0.5, 0.25, 0.0):
        taken = {(span.role, token) for span in spans for token in range(span.first, span.last + 1)}
        tags = (
            ((), role, boundary, token, p) for (token, role, boundary), p in cells if p >= threshold
        )
        spans += [
            span
            for span in decode_spans(tags, most_probable).get((), ())
            if all((span.role, token) not in taken for token in range(span.first, span.last + 1))
        ]
    return tuple(span._replace(role=span.role % roles) for span in spans)


def through_boundaries(event: TokenEvent, roles: int, layers: int) -> TokenEvent:
    """Return `event` after encoding it as boundary tags and decoding them."""
    cells = [(cell, 1.0) for cell in boundary_cells(event, roles, layers)]
    return TokenEvent(event.type, spans_of(cells, roles))


class RoleTagger(nn.Module):
    """A start and an end classifier for each role, over a text encoded for one event type."""

    importance: Tensor

    def __init__(self, task: Task, width: int) -> None:
        super().__init__()
        self.task = task
        self.layers = nesting_layers(task.span_events)
        base_rate = task.statistics.arguments_per_token / (2 * task.roles)
        self.boundaries = sparse_linear(width, 2 * self.layers * task.roles, base_rate)
        importance = role_importance(torch.tensor(task.statistics.type_roles))
        self.register_buffer("importance", importance.repeat(1, self.layers), persistent=False)

    def forward(self, tokens: Tensor) -> Tensor:
        """Map [events, tokens, width] to logits [events, tokens, channels, boundaries]."""
        return self.boundaries(tokens).float().unflatten(-1, (-1, 2))

    def loss(
        self, tokens: Tensor, mask: Tensor, gold: Sequence[TokenEvent], batch: Batch
    ) -> Tensor:
        """Return the importance-weighted loss. `tokens` and `mask` have a row per gold event."""
        cells = [
            (row, *cell)
            for row, event in enumerate(gold)
            for cell in boundary_cells(event, self.task.roles, self.layers)
        ]
        importance = self.importance[batch.tensor([event.type for event in gold])]
        weight = mask[:, :, None, None] * importance[:, None, :, None]
        return sparse_cross_entropy(self(tokens), cells, batch, weight)

    def spans(self, tokens: Tensor, mask: Tensor) -> list[tuple[Span, ...]]:
        """Return the scored argument spans of each row of `tokens`."""
        probabilities = self(tokens).sigmoid() * mask[:, :, None, None]
        likely = self.task.likely(probabilities, per_pair=8)
        return [spans_of(cells, self.task.roles) for cells in likely]
