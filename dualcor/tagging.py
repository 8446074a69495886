"""The dual grid tagging scheme (section 4.1)."""

from collections.abc import Iterable
from typing import NamedTuple

from ece_bench.nn import TokenPair
from ece_bench.nn.spans import END, START
from ece_bench.schema import CAUSE, EFFECT

INTRA, INTER = 0, 1


class Tag(NamedTuple):
    """A Cor-Rol-Bdy tag in the entry (type, token) of the cause or the effect table."""

    table: int
    token: int
    type: int
    correlation: int
    role: int
    boundary: int


def tag_pairs(
    pairs: Iterable[TokenPair], correlations: Iterable[int] = (INTRA, INTER)
) -> list[Tag]:
    """Tag pairs. In an event's row, its arguments are Intra and the other event's are Inter."""
    tags = (
        Tag(table, token, pair.events[table].type, correlation, span.role, boundary)
        for correlation in correlations
        for pair in pairs
        for table in (CAUSE, EFFECT)
        for span in pair.events[table if correlation == INTRA else 1 - table].spans
        for boundary, token in ((START, span.first), (END, span.last))
    )
    return list(dict.fromkeys(tags))
