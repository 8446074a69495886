"""What makes a neural model that model: its layers, loss and decoding."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from torch import Tensor, nn

from ece_bench.nn.batching import Batch
from ece_bench.nn.encoders.base import Encoder
from ece_bench.nn.instances import Instance, Span, TokenEvent, TokenPair
from ece_bench.nn.spans import without_overlaps
from ece_bench.nn.task import Task

Thresholds = Mapping[str, float]


class Network(nn.Module):
    """Subclasses set `self.encoder` and write `loss` and `candidates`.

    Candidates are TokenPairs with probabilities, cut at thresholds tuned on dev. A model whose
    thresholds act before its pairs exist returns what it likes, overriding `decode` and `average`.
    """

    thresholds: ClassVar[tuple[str, ...]] = ("pair", "argument")
    encoder: Encoder

    def __init__(self, config: Any, task: Task) -> None:
        super().__init__()
        self.config = config
        self.task = task

    def loss(self, batch: Batch) -> Tensor:
        """Summed over the batch, whose pairs are `batch.gold`."""
        raise NotImplementedError

    def candidates(self, batch: Batch) -> list[Any]:
        """For each text, all that some threshold might keep."""
        raise NotImplementedError

    def decode(self, candidates: Any, thresholds: Thresholds) -> list[TokenPair]:
        def kept(event: TokenEvent) -> TokenEvent:
            spans = (span for span in event.spans if span.probability >= thresholds["argument"])
            return TokenEvent(event.type, without_overlaps(spans))

        return [
            TokenPair(kept(pair.cause), kept(pair.effect), pair.probability)
            for pair in candidates
            if pair.probability >= thresholds["pair"]
        ]

    def average(self, members: Sequence[Any], instance: Instance) -> Any:
        """The mean of an ensemble's candidates for one text. What a member lacks counts as 0."""
        pairs: dict[tuple[int, int], float] = defaultdict(float)
        sides: dict[tuple[int, int, int], dict[Any, Span]] = defaultdict(dict)
        for pair in (pair for member in members for pair in member):
            pairs[pair.types] += pair.probability / len(members)
            for side, event in enumerate(pair.events):
                totals = sides[pair.cause.type, pair.effect.type, side]
                # By string: members may point at different occurrences of one argument.
                by_rising = sorted(event.spans, key=lambda span: span.probability)
                for key, span in {(s.role, instance.string(s)): s for s in by_rising}.items():
                    total = totals.get(key, span._replace(probability=0.0))
                    share = span.probability / len(members)
                    totals[key] = total._replace(probability=total.probability + share)
        return [
            TokenPair(
                TokenEvent(cause, tuple(sides[cause, effect, 0].values())),
                TokenEvent(effect, tuple(sides[cause, effect, 1].values())),
                probability,
            )
            for (cause, effect), probability in pairs.items()
        ]
