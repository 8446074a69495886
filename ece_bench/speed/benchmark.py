"""Choosing the models to time, and collecting their results."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from multiprocessing import get_context
from typing import Any

from ece_bench.adapter import Context
from ece_bench.config.experiment import Experiment, ExperimentRow
from ece_bench.config.loading import load_experiment, load_profile
from ece_bench.data import load_dataset
from ece_bench.errors import InputError
from ece_bench.helpers import hardware
from ece_bench.helpers.environment import cache_dir
from ece_bench.helpers.hardware import one_device
from ece_bench.helpers.progress import Progress, no_progress
from ece_bench.nn import NeuralAdapter
from ece_bench.registry import load_model
from ece_bench.results import provenance
from ece_bench.results.speed import SpeedRecord
from ece_bench.runner.rows import select_rows
from ece_bench.speed.timing import time_model, time_plain_pass

VARIANTS = (
    ExperimentRow(
        name="dualcor-shared-prefix", adapter="dualcor", settings={"shared_prefix": True}
    ),
    ExperimentRow(name="dualcor-literal", adapter="dualcor.reference:LiteralDualCor"),
)
# A small encoder is much faster than BERT, so it needs more texts for a stable measurement.
SMALL_ENCODER_FACTOR = 10


def measure_speed(
    models: Sequence[str] | None = None,
    profiles: Sequence[str] = ("paper", "compact"),
    dataset: str = "ece-ccks",
    texts: int = 32,
    overrides: Mapping[str, Any] | None = None,
    device: str = "auto",
    progress: Progress = no_progress,
) -> SpeedRecord:
    """Time the training and inference of `models` under each profile.

    The default is the neural models of the main experiment, and DualCor's variants. Each runs in
    a spawned process, so a script must call this under `if __name__ == "__main__"`.
    """
    device = one_device(device)
    rows = _neural_rows(models)
    data = load_dataset(dataset)
    loaded_profiles = [load_profile(name, overrides).for_dataset(data) for name in profiles]
    # The variants differ only with a fine-tuned encoder, since no other reads the type prefix.
    jobs = [
        (profile, row)
        for profile, row in product(loaded_profiles, rows)
        if models or profile.encoder.kind == "finetuned" or row not in VARIANTS
    ]
    measured = []
    for done, (profile, row) in enumerate(jobs):
        progress(f"{row.name} on {profile.name}", done, len(jobs))
        context = Context(data.labels, data.language, profile, device=device, cache_dir=cache_dir())
        train = data.as_read("train", first_segment=profile.first_segment)
        count = texts * (1 if profile.encoder.kind == "finetuned" else SMALL_ENCODER_FACTOR)
        measured.append(_in_new_process(time_model, row, context, train, count))

    plain_pass = None
    frozen = next(
        (profile for profile in loaded_profiles if profile.encoder.kind == "frozen"), None
    )
    if frozen and device == "cpu":
        corpus = [e.text[: data.max_characters] for e in (*data.train, *data.dev, *data.test)]
        plain_pass = _in_new_process(time_plain_pass, frozen, corpus)
    return SpeedRecord(
        dataset=data.name,
        synthetic=data.synthetic,
        texts=texts,
        hardware=hardware.describe(device, threads=1),
        versions=provenance.versions(),
        plain_pass_core_seconds=plain_pass,
        rows=measured,
    )


def _neural_rows(models: Sequence[str] | None) -> list[ExperimentRow]:
    main = load_experiment("table1")
    known = Experiment(name="speed", models=(*main.models, *VARIANTS))
    rows = select_rows(known, models)
    neural = [row for row in rows if issubclass(load_model(row.adapter).cls, NeuralAdapter)]
    if models and (others := [str(row.name) for row in rows if row not in neural]):
        raise InputError(
            f"{others[0]} has no encoder to compare with. Each cell's run.json has its timings."
        )
    return neural


def _in_new_process[Result](function: Callable[..., Result], *arguments: object) -> Result:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()
