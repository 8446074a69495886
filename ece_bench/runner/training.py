"""Train, predict, score and publish one cell, in this process."""

import random
import time

import numpy as np

from ece_bench.adapter import Adapter, Context, FitSummary, Persistent, Progress
from ece_bench.checkpoint import save_checkpoint
from ece_bench.data import load_dataset
from ece_bench.errors import TrainingError
from ece_bench.paths import cache_dir
from ece_bench.registry import load_model
from ece_bench.runner import provenance
from ece_bench.runner.cell import Cell
from ece_bench.runner.identity import cell_config
from ece_bench.runner.record import (
    CHECKPOINT_FOLDER,
    COUNTS_FILE,
    PREDICTIONS_FILE,
    DataRecord,
    RunRecord,
    Timings,
)
from ece_bench.runner.resources import Slot
from ece_bench.runner.scoring import checked, prediction_lines, score_split
from ece_bench.runner.store import COUNTS, publishing, write_gzip, write_record


def train_cell(cell: Cell, slot: Slot, progress: Progress) -> None:
    """The caller holds the cell's lock."""
    started, seed, versions = time.monotonic(), cell.config.seed, provenance.versions()
    dataset, entry = load_dataset(cell.dataset), load_model(cell.adapter)
    config = cell_config(entry, cell.settings, cell.profile, seed)
    if (config, dataset.checksum) != (cell.config, cell.checksum):
        raise TrainingError("The model or the data changed after this run began. Run it again.")

    cell.work_dir.mkdir(exist_ok=True)
    context = Context(
        labels=dataset.labels,
        language=dataset.language,
        profile=cell.profile,
        seed=seed,
        device=slot.device,
        work_dir=cell.work_dir.absolute(),
        cache_dir=cache_dir(),
        progress=progress,
    )
    scored = ("dev",) if cell.dev_only else ("dev", "test")
    read = {
        split: dataset.as_read(split, first_segment=cell.profile.first_segment)
        for split in ("train", *scored)
    }
    texts = {split: [example.unlabelled() for example in read[split]] for split in scored}
    # For adapters that draw from the global generators.
    random.seed(seed)
    np.random.seed(seed)

    before = provenance.core_seconds()
    adapter = entry.build(cell.settings, context)
    adapter.fit(read["train"], read["dev"])
    fitted = _clock(adapter)
    predicted = {
        split: checked(adapter.predict(list(texts[split])), texts[split], dataset.labels)
        for split in scored
    }
    finished, summary = _clock(adapter), _summary(adapter)

    results = {split: score_split(dataset, split, predicted[split]) for split in scored}
    record = RunRecord(
        experiment=cell.experiment,
        profile=cell.profile.name,
        model=cell.model,
        seed=seed,
        config=config,
        data=DataRecord(
            name=dataset.name,
            checksum=dataset.checksum,
            synthetic=dataset.synthetic,
            english_types=dict(dataset.labels.english),
        ),
        versions=versions,
        hardware=provenance.hardware(*slot),
        training=summary,
        timings=Timings(
            fit_core_seconds=round(max(0, fitted - before) + summary.resumed_core_seconds, 3),
            predict_core_seconds=round(max(0, finished - fitted), 3),
            cache_core_seconds=round(summary.cache_core_seconds, 3),
            wall_seconds=round(time.monotonic() - started, 3),
            peak_memory_mb=round(provenance.peak_memory_mb(), 1),
        ),
        scores={split: scores for split, (scores, _) in results.items()},
    )
    with publishing(cell.path) as folder:
        counts = {split: counts for split, (_, counts) in results.items()}
        write_gzip(folder / COUNTS_FILE, COUNTS.dump_json(counts))
        if "test" in predicted:
            write_gzip(folder / PREDICTIONS_FILE, prediction_lines(dataset, predicted["test"]))
        if isinstance(adapter, Persistent):
            save_checkpoint(entry, cell.settings, context, adapter, folder / CHECKPOINT_FOLDER)
        write_record(folder, record)


def _summary(adapter: Adapter) -> FitSummary:
    summary = getattr(adapter, "summary", None)
    return summary if isinstance(summary, FitSummary) else FitSummary()


def _clock(adapter: Adapter) -> float:
    """Core-seconds so far, less those spent on the feature cache that all cells share."""
    return provenance.core_seconds() - _summary(adapter).cache_core_seconds
