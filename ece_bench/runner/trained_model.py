"""A cell's trained model: fitted and saved at once, or taken from an earlier attempt."""

import shutil

from ece_bench.adapter import Adapter, Context, FitSummary, Persistent
from ece_bench.checkpoint import restore_checkpoint, save_checkpoint
from ece_bench.data import Dataset
from ece_bench.helpers import hardware
from ece_bench.helpers.atomic import replacing
from ece_bench.helpers.console import log
from ece_bench.registry import ModelEntry
from ece_bench.runner.cell import Cell

# In the cell's work folder, hidden from the files that the model keeps there.
SUMMARY_FILE = ".summary.json"


def fitted(
    cell: Cell, entry: ModelEntry, context: Context, dataset: Dataset
) -> tuple[Adapter, FitSummary]:
    """Train the model and save it at once, so that a later failure does not cost the training.

    The summary is as a later attempt would see it: `resumed_core_seconds` covers all of `fit`.
    """
    train, dev = (cell.examples(dataset, split) for split in ("train", "dev"))
    context.progress("training", 0, 0)
    before = hardware.core_seconds()
    adapter = entry.build(cell.settings, context)
    adapter.fit(train, dev)
    summary = summary_of(adapter)
    seconds = max(0, own_core_seconds(adapter) - before) + summary.resumed_core_seconds
    summary = summary.model_copy(update={"resumed_core_seconds": seconds})
    if isinstance(adapter, Persistent):
        try:
            with replacing(cell.work_dir / SUMMARY_FILE) as file:
                file.write_text(summary.model_dump_json(), encoding="utf-8")
            save_checkpoint(entry, cell.settings, context, adapter, cell.trained_model)
        except Exception as error:  # Whatever a model's `save` raises must not cost its scores.
            log(f"Warning: no checkpoint, as save failed with {type(error).__name__}: {error}")
    return adapter, summary


def restored(cell: Cell, entry: ModelEntry, context: Context) -> tuple[Adapter, FitSummary] | None:
    """Return the model that an earlier attempt trained, and its summary."""
    if not cell.trained_model.is_dir():
        return None
    try:
        summary = FitSummary.model_validate_json((cell.work_dir / SUMMARY_FILE).read_bytes())
        adapter = entry.build(cell.settings, context)
        restore_checkpoint(adapter, cell.trained_model)
    except Exception as error:  # Whatever a model's `load` raises, `fit` can still be run.
        log(f"Training again, as the model of the last attempt does not load: {error}")
        shutil.rmtree(cell.trained_model)
        return None
    log("Using the model that the last attempt trained.")
    return adapter, summary


def summary_of(adapter: Adapter) -> FitSummary:
    """Return what the model reports of its training, which may be nothing."""
    summary = getattr(adapter, "summary", None)
    return summary if isinstance(summary, FitSummary) else FitSummary()


def own_core_seconds(adapter: Adapter) -> float:
    """Core-seconds so far, less those spent on the feature cache that all cells share."""
    return hardware.core_seconds() - summary_of(adapter).cache_core_seconds
