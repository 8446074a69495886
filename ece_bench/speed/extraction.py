"""The speed of `predict`, against the unmodified encoder in float32."""

import time
from collections.abc import Sequence
from typing import NamedTuple

import torch

from ece_bench.checkpoint import read_manifest
from ece_bench.extraction import DEFAULT_MODEL, Extractor
from ece_bench.helpers.memory import keep_few_kernels, keep_freed_memory
from ece_bench.nn.encoders.pretrained import Pretrained
from ece_bench.nn.tokens import pretrained_tokenizer

BARE_BATCH, ROUND = 16, 256


class ExtractionSpeed(NamedTuple):
    """Texts per second of one core's processor time."""

    predict: float
    bare_encoder: float


@torch.no_grad()
def time_extraction(texts: Sequence[str]) -> ExtractionSpeed:
    """Time the shipped model on `texts`, from strings to pairs, after loading and a warm-up.

    The bare encoder gets batches of similar length, at their mean length and with no mask.
    """
    keep_freed_memory()
    keep_few_kernels()
    torch.set_num_threads(1)
    extractor, settings = Extractor.load(), read_manifest(DEFAULT_MODEL).profile.encoder
    pretrained = Pretrained(str(settings.name))
    model = pretrained.load_model().eval()
    tokenize = pretrained_tokenizer(pretrained.tokenizer, settings.unit)
    extractor.extract(texts[0])
    model(torch.ones(1, 8, dtype=torch.long))

    seconds = bare_seconds = 0.0
    # Alternate the two, so that a change in the machine's load affects both alike.
    for first in range(0, len(texts), ROUND):
        some = texts[first : first + ROUND]
        lengths = sorted(min(len(tokenize(text).ids) + 2, pretrained.positions) for text in some)
        started = time.process_time()
        list(extractor.stream(some))
        between = time.process_time()
        for batch in torch.tensor(lengths).split(BARE_BATCH):
            model(torch.ones(len(batch), int(batch.float().mean().round()), dtype=torch.long))
        seconds += between - started
        bare_seconds += time.process_time() - between
    return ExtractionSpeed(len(texts) / seconds, len(texts) / bare_seconds)
