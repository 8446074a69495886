"""Making a row of results from another code base's prediction files."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from pathlib import Path

from ece_bench.adapter import FitSummary
from ece_bench.data import SPLITS, Dataset, load_dataset, read_predictions
from ece_bench.errors import InputError
from ece_bench.helpers.console import log
from ece_bench.helpers.escaping import one_line
from ece_bench.metrics.counts import Pairs
from ece_bench.metrics.gold import DEFAULT_DATASET, align
from ece_bench.metrics.validation import arguments_of
from ece_bench.results.identity import data_record
from ece_bench.results.provenance import versions
from ece_bench.results.reading import StoredCell, read_cells
from ece_bench.results.record import (
    COUNTS,
    COUNTS_FILE,
    IMPORTED,
    PREDICTIONS_FILE,
    RUN_FILE,
    CellConfig,
    RunRecord,
)
from ece_bench.results.reference import default_results_folder, is_reference
from ece_bench.results.scoring import Predictions, prediction_lines, score_split
from ece_bench.runner.store import cell_lock, experiment_folder, folder_name, publishing, write_gzip
from ece_bench.schema import Example


def import_predictions(
    files: str | Path | Iterable[str | Path],
    name: str,
    *,
    out: str | Path | None = None,
    dataset: str | Path | Dataset = DEFAULT_DATASET,
    description: str = "",
    encoder: str = "",
    replace: bool = False,
) -> list[StoredCell]:
    """Score prediction files and store them as one row, as `ece-bench import` does.

    The row appears whole or not at all.

    Args:
        files: Predictions for the test split, one file a seed. The first is seed 0.
        name: The row's name in tables.
        out: The results folder. The default is that of `run_experiment`.
        dataset: A built-in name, a folder, a file, or a loaded dataset.
        description: What the model is, for the note under a table.
        encoder: For a table's Encoder column, such as "RoBERTa-large, fine-tuned".
        replace: Whether to replace a row of this name, with all its seeds.

    Returns:
        The stored cells, in the order of `files`.
    """
    listed = [files] if isinstance(files, str | Path) else files
    paths = [Path(file).expanduser() for file in listed]
    if not paths:
        raise InputError("There is no prediction file to import.")
    name, description = one_line(name), one_line(description)
    training = FitSummary(base_model=one_line(encoder).strip() or None)
    out = default_results_folder() if out is None else Path(out).expanduser()
    if out.exists() and not out.is_dir():
        raise InputError(f"--out {out}: not a folder.")
    data = load_dataset(dataset)
    row = experiment_folder(out, IMPORTED, data.name) / IMPORTED / folder_name(name)
    if is_reference(row):
        raise InputError(f"{out} is among the reference results. Name another folder with --out.")

    seeds = [_read_test_predictions(path, data) for path in paths]
    _check_distinct(paths, seeds)
    with cell_lock(row):
        if row.exists() and not replace:
            raise InputError(
                f"{row} already holds a row. Choose another --name, or pass --replace to replace "
                "it with all its seeds."
            )
        with publishing(row) as folder:
            for seed, predicted in enumerate(seeds):
                cell = folder / f"seed-{seed}"
                _write_cell(cell, name, description, training, seed, data, predicted)
        return read_cells(row)


def _read_test_predictions(path: Path, dataset: Dataset) -> Predictions:
    """Return a file's pairs for each test text. Their order is kept: `released` depends on it."""
    predictions = read_predictions(path)
    fits = {split: _fit(predictions, dataset.split(split)) for split in SPLITS}
    best = max(fits, key=fits.__getitem__)
    if fits[best] > fits["test"]:
        raise InputError(
            f"{path}: these are predictions for the {best} split of {dataset.name}. "
            "Only test predictions can be imported."
        )
    return align(dataset.test, predictions, path)


def _fit(predictions: Mapping[str, Pairs], examples: Sequence[Example]) -> int:
    """Count the predicted arguments that occur in their texts, or return -1 if the ids differ.

    Ids alone cannot tell apart two splits of one size that both number their texts from 1.
    """
    if predictions.keys() != {example.id for example in examples}:
        return -1
    return sum(a.text in e.text for e in examples for a in arguments_of(predictions[e.id]))


def _check_distinct(paths: Sequence[Path], seeds: Sequence[Predictions]) -> None:
    """Refuse a repeated file. Equal files get a warning, since a model may be deterministic."""
    for first, second in combinations(paths, 2):
        if first.samefile(second):
            raise InputError(f"{second}: this file is given twice. Give one file for each seed.")
    for seed, predicted in enumerate(seeds):
        if (earliest := seeds.index(predicted)) != seed:
            log(f"Warning: {paths[seed]} holds the same predictions as {paths[earliest]}.")


def _write_cell(
    folder: Path,
    name: str,
    description: str,
    training: FitSummary,
    seed: int,
    dataset: Dataset,
    predicted: Predictions,
) -> None:
    scores, counts = score_split(dataset, "test", predicted)
    record = RunRecord(
        experiment=IMPORTED,
        profile=IMPORTED,
        model=name,
        description=description,
        seed=seed,
        config=CellConfig(adapter=IMPORTED, adapter_version="", settings={}, profile={}, seed=seed),
        data=data_record(dataset),
        # The libraries that are installed here did not make these predictions.
        versions={key: value for key, value in versions().items() if key in ("ece-bench", "code")},
        hardware={},
        training=training,
        timings=None,
        scores={"test": scores},
    )
    folder.mkdir()
    write_gzip(folder / COUNTS_FILE, COUNTS.dump_json({"test": counts}))
    write_gzip(folder / PREDICTIONS_FILE, prediction_lines(dataset, predicted))
    (folder / RUN_FILE).write_text(record.model_dump_json(indent=1) + "\n", encoding="utf-8")
