"""Timing one model. The caller gives it a fresh process, so that peak memory is its alone."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import torch

from ece_bench.adapter import Context
from ece_bench.config.experiment import ExperimentRow
from ece_bench.config.profile import Profile
from ece_bench.helpers.hardware import peak_memory_mb
from ece_bench.helpers.memory import keep_freed_memory
from ece_bench.nn import Batch, Instance, Network, NeuralAdapter
from ece_bench.nn.batching import training_order
from ece_bench.nn.encoders.bert_attention import stock_attention
from ece_bench.nn.encoders.pretrained import Pretrained
from ece_bench.nn.inference import Predictor, inference_batches
from ece_bench.nn.precision import autocast
from ece_bench.nn.task import TrainingStatistics
from ece_bench.nn.tokens import pretrained_tokenizer
from ece_bench.nn.training import Updater
from ece_bench.registry import load_model
from ece_bench.results.speed import ModelSpeed, Rates
from ece_bench.schema import Example
from ece_bench.speed.bare_encoder import record_passes, replay_passes


def time_model(
    row: ExperimentRow, context: Context, train: Sequence[Example], texts: int
) -> ModelSpeed:
    """Time an untrained model and its bare encoder on about `texts` texts from `train`."""
    keep_freed_memory()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    adapter = load_model(row.adapter).build(row.settings, context)
    assert isinstance(adapter, NeuralAdapter)
    backbone = adapter.backbone
    by_example = [backbone.aligner.instances(example.text, example.pairs) for example in train]
    instances = [instance for windows in by_example for instance in windows]
    instance_texts = [e.text for e, windows in zip(train, by_example, strict=True) for _ in windows]
    network = adapter.new_network(TrainingStatistics.of(instances, *adapter.label_counts))

    # Take real training batches, evenly spaced over the range of lengths, longest first.
    size, step = context.profile.training.batch_size, network.encoder.length_step
    order = training_order(list(map(len, instances)), size, step, np.random.default_rng(0))
    order = _evenly_spaced(
        sorted(order, key=lambda batch: -len(instances[batch[0]])), -(-texts // size)
    )
    batches = [[instances[index] for index in indices] for indices in order]
    backbone.add_features([instance for batch in batches for instance in batch])
    predictor = Predictor(
        list(dict.fromkeys(instance_texts[n] for indices in order for n in indices)), backbone
    )

    training, bare_training, peak = _time_training(network, batches, context)
    inference, bare_inference = _time_inference(network, predictor, context)
    frozen = backbone.frozen.parameters if backbone.frozen else 0
    return ModelSpeed(
        model=str(row.name),
        profile=context.profile.name,
        precision=backbone.precision,
        parameters=frozen + sum(weight.numel() for weight in network.parameters()),
        measured=Rates(training=training, inference=inference),
        bare_encoder=Rates(training=bare_training, inference=bare_inference),
        peak_memory_mb=round(peak, 1),
    )


@torch.no_grad()
def time_plain_pass(profile: Profile, texts: Sequence[str], batches: int = 8) -> float:
    """Estimate the core-seconds that the unmodified pretrained encoder takes on all `texts`."""
    torch.set_num_threads(1)
    pretrained = Pretrained(str(profile.encoder.name))
    model = pretrained.load_model().eval()
    tokenize = pretrained_tokenizer(pretrained.tokenizer, profile.encoder.unit)
    lengths = sorted(min(len(tokenize(text).ids) + 2, pretrained.positions) for text in texts)
    timed = _evenly_spaced(lengths, batches)
    model(torch.ones(16, timed[0], dtype=torch.long))
    seconds = sum(
        _seconds(partial(model, torch.ones(16, n, dtype=torch.long)), "cpu") for n in timed
    )
    return seconds * sum(lengths) / (16 * sum(timed))


def _time_training(
    network: Network, batches: Sequence[Sequence[Instance]], context: Context
) -> tuple[float, float, float]:
    """Return the model's rate, the bare encoder's rate, and the model's peak memory in MB."""
    updater, device = Updater(network, context), context.device
    network.train()

    def update(loss: Callable[[Batch], torch.Tensor], instances: Sequence[Instance]) -> float:
        step = network.encoder.length_step
        # A learning rate of 0 does the full work of a step, but leaves the weights unchanged.
        return _seconds(lambda: updater.step(loss, Batch(instances, device, step), 0.0), device)

    # Warm up. Kernels are compiled for each new shape, which matters only for a small encoder, so
    # BERT gets two batches. Memory peaks on the longest batch, once the optimiser's state exists.
    is_bert = context.profile.encoder.kind == "finetuned"
    for instances in [batches[-1], batches[0]] if is_bert else batches:
        update(network.loss, instances)
    # Read the peak before the bare encoder runs, since that may use more memory.
    peak = peak_memory_mb() if device == "cpu" else torch.cuda.max_memory_allocated(device) / 2**20
    for _ in _rounds(device):
        seconds = bare_seconds = 0.0
        # Alternate the two, so that a change in the machine's load affects both alike.
        for instances in batches:
            with record_passes(network.encoder) as passes:
                seconds += update(network.loss, instances)
            with stock_attention(network.encoder):
                bare_seconds += update(partial(replay_passes, network.encoder, passes), instances)
    count = sum(map(len, batches))
    return count / seconds, count / bare_seconds, peak


@torch.no_grad()
def _time_inference(
    network: Network, predictor: Predictor, context: Context
) -> tuple[float, float]:
    """Return the model's rate and the bare encoder's rate."""
    # An untrained model finds nothing and skips its later stages, so force one pair per text.
    task = replace(network.task, floor=1e-12, most_pairs=1)
    for module in network.modules():
        if hasattr(module, "task"):
            module.task = task  # type: ignore[assignment]
    network.eval()
    device = context.device
    with autocast(predictor.backbone.dtype, device):
        work = []
        for _, batch in inference_batches(predictor.instances, network, device):
            with record_passes(network.encoder) as passes:
                network.candidates(batch)
            work.append((passes, batch))
    thresholds = dict.fromkeys(network.thresholds, task.floor)
    for _ in _rounds(device):
        seconds = _seconds(lambda: predictor.run([network])(thresholds), device)
        with autocast(predictor.backbone.dtype, device), stock_attention(network.encoder):
            bare = _seconds(lambda: [replay_passes(network.encoder, *w) for w in work], device)
    return len(predictor.instances) / seconds, len(predictor.instances) / bare


def _rounds(device: str) -> range:
    """The last round counts. A GPU needs one before it, to build its kernels for each shape."""
    return range(1 if device == "cpu" else 2)


def _seconds(work: Callable[[], object], device: str) -> float:
    """Time `work`: processor time on a CPU, and wall time on a GPU."""

    def now() -> float:
        if device == "cpu":
            return time.process_time()
        torch.cuda.synchronize(device)
        return time.perf_counter()

    started = now()
    work()
    return now() - started


def _evenly_spaced(items: list, count: int) -> list:
    """Split `items` into `count` equal parts, and return the middle item of each."""
    count = min(count, len(items))
    return [items[(2 * part + 1) * len(items) // (2 * count)] for part in range(count)]
