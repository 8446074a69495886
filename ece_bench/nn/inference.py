"""Running trained networks over texts."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from ece_bench.metrics.thresholds import Decode
from ece_bench.nn.batching import INFERENCE_STEP, Batch, inference_order
from ece_bench.nn.encoders.backbone import Backbone
from ece_bench.nn.instances import Instance
from ece_bench.nn.network import Network, Thresholds
from ece_bench.nn.precision import autocast
from ece_bench.schema import CausalPair

CPU_BATCH_TOKENS, GPU_BATCH_TOKENS = 1024, 8192
# cuDNN's attention is left out: it builds a kernel for each new shape, and batches have many.
ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def inference_batches(
    instances: Sequence[Instance], network: Network, device: str
) -> Iterator[tuple[list[int], Batch]]:
    """Yield each batch, after the indices of its instances."""
    tokens = CPU_BATCH_TOKENS if device == "cpu" else GPU_BATCH_TOKENS
    step = max(network.encoder.length_step, INFERENCE_STEP)
    for indices in inference_order(list(map(len, instances)), tokens, step):
        yield indices, Batch([instances[index] for index in indices], device, step)


class Predictor:
    """Runs networks over a fixed list of texts, which it tokenizes once."""

    def __init__(self, texts: Sequence[str], backbone: Backbone) -> None:
        self.texts = texts
        self.backbone = backbone
        self.windows = [backbone.aligner.instances(text) for text in texts]
        self.instances = [window for windows in self.windows for window in windows]
        backbone.add_features(self.instances)

    def run(self, networks: Sequence[Network]) -> Decode:
        """Score the texts, and return a function that decodes the scores at given thresholds.

        The scores of several networks are averaged.
        """
        members = [self._candidates(network) for network in networks]
        network = networks[0]
        candidates = [
            network.average(scored, instance) if len(scored) > 1 else scored[0]
            for instance, *scored in zip(self.instances, *members, strict=True)
        ]

        def decode(thresholds: Thresholds) -> list[list[CausalPair]]:
            decoded = (network.decode(scored, thresholds) for scored in candidates)
            return [
                self.backbone.aligner.pairs(text, [(window, next(decoded)) for window in windows])
                for text, windows in zip(self.texts, self.windows, strict=True)
            ]

        return decode

    @torch.no_grad()
    def _candidates(self, network: Network) -> list[Any]:
        network.eval()
        device = self.backbone.context.device
        candidates: dict[int, Any] = {}
        with autocast(self.backbone.dtype, device), sdpa_kernel(ATTENTION_KERNELS):
            for indices, batch in inference_batches(self.instances, network, device):
                candidates.update(zip(indices, network.candidates(batch), strict=True))
        return [candidates[index] for index in range(len(self.instances))]
