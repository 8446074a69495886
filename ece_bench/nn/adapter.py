"""Adapters that add training, model selection, prediction and checkpoints to a `Network`."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import nn

from ece_bench.adapter import BaseAdapter, FitSummary
from ece_bench.errors import InputError
from ece_bench.metrics.thresholds import tune_thresholds
from ece_bench.nn.encoders.backbone import Backbone
from ece_bench.nn.inference import Predictor
from ece_bench.nn.instances import Instance, TokenPair
from ece_bench.nn.network import Network
from ece_bench.nn.span_events import has_span_events, without_rivals
from ece_bench.nn.task import Task, TrainingStatistics
from ece_bench.nn.training import seed_torch, train_network
from ece_bench.nn.training_state import precisions_so_far, weights_of
from ece_bench.schema import CausalPair, Example, Text
from ece_bench.settings import Settings

WEIGHTS_FILE, STATE_FILE = "weights.safetensors", "network.json"
# A text may get this many more candidate pairs than any training text has gold pairs.
EXTRA_PAIRS = 4


class _Metadata(Settings):
    encoder: dict[str, str]
    statistics: TrainingStatistics
    summary: FitSummary


class NeuralAdapter(BaseAdapter):
    """Implements `fit`, `predict`, `save` and `load` for a `Network`.

    Example:
        class MyModel(NeuralAdapter):
            Config = MyConfig  # optional
            network = MyNetwork

    Attributes:
        network: The `Network` subclass, which is built as `network(config, task)`.
        members: The trained networks, after `fit` or `load`: one, or several in an ensemble.
    """

    network: ClassVar[type[Network]]
    members: list[Network]

    @cached_property
    def backbone(self) -> Backbone:
        """The profile's tokenizer and encoder factory, loaded on first use."""
        return Backbone(self.context)

    @property
    def label_counts(self) -> tuple[int, int]:
        """The numbers of types and roles, with at least one role so that no layer is empty."""
        return len(self.context.labels.types), max(len(self.context.labels.roles), 1)

    def training_instances(self, examples: Sequence[Example]) -> list[Instance]:
        """Tokenize `examples` into labelled instances; a long text gives several windows."""
        self.backbone.check_can_read([example.text for example in examples])
        aligner = self.backbone.aligner
        instances = [
            window
            for example in examples
            for window in aligner.instances(example.text, example.pairs)
        ]
        if not any(instance.pairs for instance in instances):
            raise InputError("No training text holds a causal pair, so there is nothing to learn.")
        self.backbone.add_features(instances)
        return instances

    def wants_span_events(self, instances: Sequence[Instance]) -> bool:
        """Whether the network is to make each span an event of its own, on such data."""
        is_needed = self.context.main_metric == "pair" and has_span_events(instances)
        return is_needed and self.network.pairs_spans

    def member_network(self, member: int, task: Task) -> Network:
        """Build the network at this place in an ensemble. Override it to mix kinds of network.

        The first member's `average` and `decode` are used on the candidates of all.
        """
        return self.network(self.config, task)

    def new_network(self, statistics: TrainingStatistics, member: int = 0) -> Network:
        """Build an untrained network on the context's device."""
        floor = min(self.context.profile.training.thresholds) / 2
        most_pairs = statistics.most_pairs + EXTRA_PAIRS
        task = Task(*self.label_counts, statistics, floor, most_pairs, self.backbone.encoder)
        return self.member_network(member, task).to(self.context.device)

    def fit(self, train: Sequence[Example], dev: Sequence[Example]) -> None:
        settings = self.context.profile.training
        instances = self.training_instances(train)
        statistics = TrainingStatistics.of(
            instances,
            *self.label_counts,
            main_metric=self.context.main_metric,
            span_events=self.wants_span_events(instances),
        )
        predictor = Predictor([example.text for example in dev], self.backbone)
        grid = settings.thresholds
        if statistics.span_events and len(grid) > 1:
            # One threshold then judges a whole pair, and its best value may be close to 1.
            grid += tuple(round(1 - (1 - max(grid)) / part, 4) for part in (2, 4))

        def tune(networks: Sequence[Network]) -> tuple[float, dict[str, float]]:
            decode, names = predictor.run(networks), self.network.thresholds
            metric = self.context.main_metric
            return tune_thresholds(decode, dev, names, grid, metric)

        precisions = precisions_so_far(self.backbone.precision, self.context.work_dir)
        self.members, runs = [], []
        for member in range(settings.members):
            seed_torch(self.context.seed, member, 0)
            network = self.new_network(statistics, member)
            network.encoder.calibrate(instances)
            runs.append(
                train_network(network, instances, lambda n: tune([n])[0], self.context, member)
            )
            self.members.append(network)

        trained = sum(weight.numel() for weight in nn.ModuleList(self.members).parameters())
        frozen = self.backbone.frozen.parameters if self.backbone.frozen else 0
        self.summary = FitSummary(
            parameters=trained + frozen,
            trained_parameters=trained,
            members=settings.members,
            precision=precisions,
            thresholds=tune(self.members)[1],
            curve=tuple(epoch for curve, _ in runs for epoch in curve),
            cache_core_seconds=self.backbone.cache_core_seconds,
            resumed_core_seconds=sum(seconds for _, seconds in runs),
        )

    def predict(self, texts: Sequence[Text]) -> list[list[CausalPair]]:
        predictor = Predictor([text.text for text in texts], self.backbone)
        cache_time = {"cache_core_seconds": self.backbone.cache_core_seconds}
        self.summary = self.summary.model_copy(update=cache_time)
        predictions = predictor.run(self.members)(self.summary.thresholds)
        return [
            pairs if text.text.strip() else []
            for text, pairs in zip(texts, predictions, strict=True)
        ]

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        save_file(weights_of(nn.ModuleList(self.members)), folder / WEIGHTS_FILE)
        metadata = _Metadata(
            encoder=self.backbone.identity,
            statistics=self.members[0].task.statistics,
            summary=self.summary,
        )
        (folder / STATE_FILE).write_text(metadata.model_dump_json(), encoding="utf-8")

    # Weight initialisation must not change the caller's random state.
    @torch.random.fork_rng(devices=[])
    def load(self, folder: Path) -> None:
        metadata = _Metadata.model_validate_json((folder / STATE_FILE).read_bytes())
        if metadata.encoder != self.backbone.identity:
            raise InputError(
                f"{folder}: made for another encoder. The weights or vocabulary of "
                f"{self.context.profile.encoder.name} are not those that it was trained with."
            )
        self.summary = metadata.summary
        self.members = [
            self.new_network(metadata.statistics, member) for member in range(self.summary.members)
        ]
        try:
            nn.ModuleList(self.members).load_state_dict(load_file(folder / WEIGHTS_FILE))
        except (SafetensorError, RuntimeError) as error:
            raise InputError(
                f"{folder / WEIGHTS_FILE}: damaged, or made for another model or encoder."
            ) from error


class SchemeAdapter(NeuralAdapter):
    """A `NeuralAdapter` that also reports the ceiling of its tagging scheme."""

    def through_scheme(self, instance: Instance) -> Sequence[TokenPair]:
        """Encode `instance.pairs` as training targets, and return the pairs decoded from them."""
        raise NotImplementedError

    def through_span_scheme(self, instance: Instance) -> Sequence[TokenPair]:
        """The same where each span is an event. Needed only if the network `pairs_spans`."""
        raise NotImplementedError

    def round_trip(self, examples: Sequence[Example]) -> list[list[CausalPair]]:
        aligner = self.backbone.aligner
        windows = [aligner.instances(example.text, example.pairs) for example in examples]
        span_events = self.wants_span_events([window for text in windows for window in text])

        def through(window: Instance) -> Sequence[TokenPair]:
            if span_events:
                return without_rivals(self.through_span_scheme(window))
            return self.through_scheme(window)

        return [
            aligner.pairs(example.text, [(window, through(window)) for window in text])
            for example, text in zip(examples, windows, strict=True)
        ]
