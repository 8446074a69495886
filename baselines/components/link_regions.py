"""Which cells of a trigger grid belong to which pair, where a text has several of the same types.

A grid has a cell for each cause token and effect token. A region is a boolean mask over it.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ece_bench.nn import Instance, TokenEvent, TokenPair
from ece_bench.nn.spans import overlap


def gold_regions(pairs: Sequence[TokenPair], length: int, span_events: bool) -> np.ndarray:
    """Return the regions [pairs, tokens, tokens] of gold `pairs`, which all have the same types.

    An event that is one span holds its trigger. Any other event's trigger is nearer to its own
    arguments than to a rival's, so a pair with no rival has the whole grid.
    """
    tokens = np.arange(length)

    def distances(event: TokenEvent) -> np.ndarray:
        gaps = [np.maximum(span.first - tokens, tokens - span.last).clip(0) for span in event.spans]
        return np.min(gaps, 0) if gaps else np.full(length, np.inf)

    sides = np.array([[distances(event) for event in pair.events] for pair in pairs])
    allowed = sides == 0 if span_events else (sides == sides.min(0)) | np.isinf(sides)
    return allowed[:, 0, :, None] & allowed[:, 1, None, :]


def peak_regions(grids: Tensor, radius: int, lowest: float, most: int) -> tuple[Tensor, Tensor]:
    """Divide each of `grids` [rows, tokens, tokens] among its peaks, by distance.

    The peaks are the highest cell, and up to `most` that are the highest within `radius` and
    above `lowest`. Returns each peak's row [peaks] and region [peaks, tokens, tokens].
    """
    size, length = 2 * radius + 1, grids.shape[1]
    nearby = functional.max_pool1d(grids, size, 1, radius).transpose(1, 2)
    nearby = functional.max_pool1d(nearby, size, 1, radius).transpose(1, 2)
    heights = grids.masked_fill(grids < nearby, -torch.inf).flatten(1)
    best = heights.topk(min(most, length * length))
    is_peak = best.values > lowest
    is_peak[:, 0] = True
    rows, cells = is_peak.nonzero()[:, 0], best.indices[is_peak]

    tokens = torch.arange(length, device=grids.device)
    causes, effects = ((tokens - peak[:, None]).abs() for peak in (cells // length, cells % length))
    distances = causes[:, :, None] + effects[:, None]
    nearest = distances.new_full(grids.shape, 2 * length)
    nearest.scatter_reduce_(0, rows[:, None, None].expand_as(distances), distances, "amin")
    return rows, distances == nearest[rows]


def distinct_links(
    pairs: Sequence[TokenPair], instance: Instance, may_share: bool
) -> list[TokenPair]:
    """Merge those of one type pair's `pairs` that are one link worded twice. Their odds add up.

    Two pairs are one link if both sides have a likely argument in common. Unless distinct links
    `may_share` an event, one such side is enough. A side with no likely argument matches any.
    """

    def same_event(*events: TokenEvent) -> bool:
        first, second = ([s for s in event.spans if s.probability >= 0.5] for event in events)
        return not (first and second) or any(
            overlap(a, b) or instance.string(a) == instance.string(b) for a in first for b in second
        )

    kept: list[TokenPair] = []
    for pair in sorted(pairs, key=lambda pair: -pair.probability):
        for index, other in enumerate(kept):
            if (all if may_share else any)(map(same_event, pair.events, other.events)):
                p, q = pair.probability, other.probability
                kept[index] = other._replace(
                    probability=(p + q - 2 * p * q) / (1 - p * q) if q < 1 else q
                )
                break
        else:
            kept.append(pair)
    return kept
