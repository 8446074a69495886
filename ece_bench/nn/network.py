"""The base class of neural models: layers, loss and decoding."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, ClassVar

from torch import Tensor, nn

from ece_bench.nn.batching import Batch
from ece_bench.nn.encoders.base import Encoder
from ece_bench.nn.instances import ArgumentKey, Instance, Span, TokenEvent, TokenPair
from ece_bench.nn.span_events import without_rivals
from ece_bench.nn.spans import without_overlaps
from ece_bench.nn.task import Task

Thresholds = Mapping[str, float]


class Network(nn.Module):
    """A neural model. Subclasses set `self.encoder`, and implement `loss` and `candidates`.

    Candidates are normally `TokenPair`s with probabilities, which `decode` filters at thresholds
    tuned on dev. A model that thresholds something else, as DualCor does its tags, returns its own
    type from `candidates` and overrides `decode` and `average`.

    Attributes:
        thresholds: The names of the thresholds that `decode` receives.
        pairs_spans: Set it if the model can make each span an event of its own. It is asked to, by
            `task.span_events`, where gold events are single spans and the main metric is `pair`.
            Each event of its candidates must then have exactly one span.
        encoder: The result of `task.encoder()`.
        config: The model's settings, an instance of its adapter's `Config`.
        task: The label counts, training statistics and encoder factory.
    """

    thresholds: ClassVar[tuple[str, ...]] = ("pair", "argument")
    pairs_spans: ClassVar[bool] = False
    encoder: Encoder

    def __init__(self, config: Any, task: Task) -> None:
        super().__init__()
        self.config = config
        self.task = task

    def loss(self, batch: Batch) -> Tensor:
        """Return the scalar loss against `batch.gold`, summed (not averaged) over the texts."""
        raise NotImplementedError

    def candidates(self, batch: Batch) -> list[Any]:
        """Return each text's scored pairs, before thresholding.

        The result has one item for each text of `batch`: by default a list of `TokenPair`s, in
        which each pair and each span has a probability. Those below `task.floor` may be left out.
        """
        raise NotImplementedError

    def decode(self, candidates: Any, thresholds: Thresholds) -> list[TokenPair]:
        """Return one text's final pairs.

        Args:
            candidates: That text's item from `candidates`.
            thresholds: A value for each name in `self.thresholds`.
        """

        def thresholded(event: TokenEvent) -> TokenEvent:
            spans = (span for span in event.spans if span.probability >= thresholds["argument"])
            return TokenEvent(event.type, without_overlaps(spans))

        pairs = [pair for pair in candidates if pair.probability >= thresholds["pair"]]
        if self.task.span_events:
            return without_rivals(pairs)
        return [
            pair._replace(cause=thresholded(pair.cause), effect=thresholded(pair.effect))
            for pair in pairs
        ]

    def average(self, members: Sequence[Any], instance: Instance) -> Any:
        """Average an ensemble's candidates for one text. A missing pair or span counts as 0.

        Args:
            members: That text's item from each member's `candidates`.
            instance: The text.

        Returns:
            The mean candidates, in the form that `decode` takes.
        """
        grouped: dict[Hashable, list[TokenPair]] = defaultdict(list)
        for member in members:
            # A member's own pairs of the same types are told apart by their rank.
            seen: Counter[Hashable] = Counter()
            for pair in sorted(member, key=lambda pair: -pair.probability):
                key = _places(pair) if self.task.span_events else pair.types
                grouped[key, seen[key]].append(pair)
                seen[key] += 1

        def mean(events: Sequence[TokenEvent]) -> TokenEvent:
            totals: dict[ArgumentKey, Span] = {}
            for event in events:
                # Match by string, as members may pick different occurrences of one argument.
                for key, span in instance.best_occurrences(event.spans).items():
                    total = totals.get(key, span._replace(probability=0.0))
                    share = span.probability / len(members)
                    totals[key] = total._replace(probability=total.probability + share)
            return TokenEvent(events[0].type, tuple(totals.values()))

        return [
            TokenPair(
                mean([pair.cause for pair in pairs]),
                mean([pair.effect for pair in pairs]),
                sum(pair.probability / len(members) for pair in pairs),
                pairs[0].triggers,
            )
            for pairs in grouped.values()
        ]


def _places(pair: TokenPair) -> Hashable:
    """A pair's types and spans, without their probabilities."""
    return tuple((event.type, *(span[:3] for span in event.spans)) for event in pair.events)
