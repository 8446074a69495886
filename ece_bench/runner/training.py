"""Training, predicting, scoring and publishing one cell, in this process."""

import gzip
import shutil
import time
from contextlib import suppress
from dataclasses import replace

from ece_bench.adapter import (
    Adapter,
    AnswerCounts,
    Persistent,
    seed_global_generators,
)
from ece_bench.checkpoint import CHECKPOINT_FOLDER
from ece_bench.data import load_dataset
from ece_bench.errors import TrainingError
from ece_bench.helpers import hardware
from ece_bench.helpers.console import log
from ece_bench.helpers.progress import Progress
from ece_bench.metrics.validation import arguments_of, scorable_predictions, unknown_labels
from ece_bench.registry import ModelEntry, load_model
from ece_bench.results.identity import cell_config, data_record
from ece_bench.results.provenance import versions
from ece_bench.results.reading import StoredCell, read_cell
from ece_bench.results.record import (
    COUNTS,
    COUNTS_FILE,
    PREDICTIONS_FILE,
    RUN_FILE,
    RunRecord,
    Timings,
)
from ece_bench.results.scoring import Predictions, prediction_lines, score_split
from ece_bench.results.siblings import redo_mark
from ece_bench.runner.cell import Cell, cell_status
from ece_bench.runner.import_log import ImportLog
from ece_bench.runner.store import publishing, write_gzip
from ece_bench.runner.trained_model import fitted, own_core_seconds, restored, summary_of
from ece_bench.schema import Labels

# In the cell's work folder, hidden from the files that the model keeps there.
IMPORTS_FILE = ".imports.jsonl"


def train_cell(
    cell: Cell, device: str, threads: int, progress: Progress, imports: ImportLog
) -> None:
    """Make `cell`, resuming what an earlier attempt left. The caller holds the cell's lock."""
    started, seed, code_versions = time.monotonic(), cell.config.seed, versions()
    forced_at = _forced_at(cell)
    dataset, entry = cell.variant.apply(load_dataset(cell.dataset)), load_model(cell.adapter)
    config, data = (
        cell_config(entry, cell.settings, cell.profile, seed),
        data_record(dataset, cell.variant),
    )
    if (config, data) != (cell.config, cell.data):
        raise TrainingError(
            "The model or the data changed after this run began, or after this Python process "
            "imported it. Run it again, in a new process."
        )
    work_dir = cell.work_dir.absolute()
    if not imports.can_resume(work_dir / IMPORTS_FILE, entry):
        log("The model's code has changed since the last attempt, so training starts again.")
        shutil.rmtree(work_dir)
    elif cell.unfinished_work() and not work_dir.exists():
        log("The last attempt had other code, settings or data, so training starts again.")
    work_dir.mkdir(exist_ok=True)
    imports.start(work_dir / IMPORTS_FILE, entry)

    context = cell.context(dataset, device=device, work_dir=work_dir, progress=progress)
    seed_global_generators(seed)
    earlier = restored(cell, entry, context)
    adapter, fit = earlier or fitted(cell, entry, context, dataset)

    before, predicted, answers = own_core_seconds(adapter), {}, {}
    for split in cell.splits:
        progress(f"predicting {split}", 0, 0)
        texts = [example.unlabelled() for example in cell.examples(dataset, split)]
        predicted[split] = scorable_predictions(adapter.predict, texts)
        answers[split] = _answer_counts(adapter, predicted[split], dataset.labels)
    predict_seconds = own_core_seconds(adapter) - before

    results = {split: score_split(dataset, split, pairs) for split, pairs in predicted.items()}
    lines = prediction_lines(dataset, predicted["test"]) if "test" in predicted else None
    if stored := _stored_with_other_split(cell, entry):
        counts = stored.counts()
        results = {s: (scores, counts[s]) for s, scores in stored.record.scores.items()} | results
        answers = stored.record.training.answers | answers
        lines = lines or gzip.decompress((stored.path / PREDICTIONS_FILE).read_bytes())
    summary = (fit if earlier else summary_of(adapter)).model_copy(update={"answers": answers})
    record = RunRecord(
        experiment=cell.experiment,
        profile=cell.profile.name,
        model=cell.model,
        grid=cell.grid,
        seed=seed,
        config=config,
        changed_settings=entry.changed_settings(cell.settings),
        implied_settings=entry.implied_settings(cell.settings),
        dynamic_sources=imports.dynamic_sources(config.sources),
        data=data,
        versions=code_versions,
        hardware=hardware.describe(device, threads),
        training=summary,
        timings=Timings(
            fit_core_seconds=round(fit.resumed_core_seconds, 3),
            predict_core_seconds=round(max(0, predict_seconds), 3),
            cache_core_seconds=round(summary.cache_core_seconds, 3),
            wall_seconds=round(time.monotonic() - started, 3),
            peak_memory_mb=round(hardware.peak_memory_mb(), 1),
        ),
        scores={split: scores for split, (scores, _) in results.items()},
    )
    with publishing(cell.path) as folder:
        counts = {split: counts for split, (_, counts) in results.items()}
        write_gzip(folder / COUNTS_FILE, COUNTS.dump_json(counts))
        if lines is not None:
            write_gzip(folder / PREDICTIONS_FILE, lines)
        (folder / RUN_FILE).write_text(record.model_dump_json(indent=1) + "\n", encoding="utf-8")
        if has_checkpoint := cell.trained_model.is_dir():
            shutil.copytree(cell.trained_model, folder / CHECKPOINT_FOLDER)
    if _forced_at(cell) == forced_at:  # A later --force is still to be met.
        redo_mark(cell.path).unlink(missing_ok=True)
    # If `save` failed, the work folder may hold the only copy of the weights.
    if has_checkpoint or not isinstance(adapter, Persistent):
        cell.discard_unfinished_work()


def _stored_with_other_split(cell: Cell, entry: ModelEntry) -> StoredCell | None:
    """For a model that is scored on one split at a time: the current cell, if it has the other."""
    other = replace(cell, dev_only=not cell.dev_only)
    if entry.uses_dev or cell.grid or cell_status(other).state != "done":
        return None
    return read_cell(cell.path)


def _forced_at(cell: Cell) -> int | None:
    with suppress(FileNotFoundError):
        return redo_mark(cell.path).stat().st_mtime_ns
    return None


def _answer_counts(adapter: Adapter, predictions: Predictions, labels: Labels) -> AnswerCounts:
    """What the model reports of its last `predict`, and what its scorable predictions show."""
    reported = getattr(adapter, "answer_counts", None)
    pairs = [pair for pairs in predictions for pair in pairs]
    seen = {
        "unknown_labels": len(list(unknown_labels(pairs, labels))),
        "arguments_not_in_text": sum(argument.start is None for argument in arguments_of(pairs)),
    }
    counts = reported if isinstance(reported, AnswerCounts) else AnswerCounts()
    return counts.model_copy(update=seen)
