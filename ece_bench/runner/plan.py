"""Listing the cells of an experiment, as the command line changes it. Nothing is written here."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ece_bench.config.experiment import Experiment
from ece_bench.config.loading import built_in, find_file, load_experiment, load_profile
from ece_bench.config.overrides import with_overrides
from ece_bench.config.yaml_file import locating_errors
from ece_bench.data import Dataset, load_dataset
from ece_bench.data.checks import near_zero_ceiling
from ece_bench.data.options import read_options
from ece_bench.errors import InputError
from ece_bench.registry import load_model
from ece_bench.results.identity import cell_config, data_record
from ece_bench.results.reference import default_results_folder
from ece_bench.runner.cell import Cell
from ece_bench.runner.grid import PlannedRow, open_grid, planned_rows
from ece_bench.runner.rows import apply_overrides, select_rows
from ece_bench.runner.store import experiment_folder, folder_name
from ece_bench.schema import Language


@dataclass(frozen=True)
class Plan:
    """An experiment, checked and ready to run."""

    experiment: Experiment
    dataset: Dataset
    # <out>/<experiment>, or <out>/<experiment>@<dataset>.
    folder: Path
    # Seed by seed across models, so that a partial run is already a table.
    cells: tuple[Cell, ...]


def plan_experiment(
    experiment: str | Path,
    *,
    models: Sequence[str | type] | None = None,
    seeds: int | None = None,
    profile: str | Path | None = None,
    dataset: str | Path | Dataset | None = None,
    overrides: Mapping[str, Any] | None = None,
    out: str | Path | None = None,
    dev_only: bool = False,
) -> Plan:
    """Check every name and setting, load the dataset, and list the cells.

    The arguments are the options of `ece-bench run`; `overrides` is `--set`. A model may also be
    an adapter class, and `dataset` a Dataset.
    """
    if isinstance(models, str | type):
        models = [models]
    if isinstance(dataset, Path):  # As a plain name, it could be taken for a built-in corpus.
        dataset = dataset.expanduser().absolute()
    written = load_experiment(experiment)
    out = default_results_folder() if out is None else Path(out).expanduser()
    if out.exists() and not out.is_dir():
        raise InputError(f"--out {out}: not a folder.")
    file = find_file("experiment", experiment)
    with nullcontext() if file in built_in("experiment").values() else locating_errors(file):
        rows, shared = apply_overrides(select_rows(written, models), overrides or {})
        changes = {
            "models": rows,
            "seeds": written.seeds if seeds is None else seeds,
            "profile": written.profile if profile is None else str(profile),
            "dataset": str(dataset) if isinstance(dataset, str | Path) else written.dataset,
            "overrides": with_overrides(with_overrides({}, written.overrides), shared),
            "grid": open_grid(written, rows, overrides or {}),
        }
        try:
            wanted = Experiment.parse(dict(written) | changes, "Options")
        except InputError as error:
            raise InputError(str(error)) from None  # It is about no line of the file.
        # A first pass finds mistakes before the dataset is downloaded.
        experiment_cells(wanted.model_copy(update={"seeds": 1}), out, "zh")
    data = load_dataset(dataset if isinstance(dataset, Dataset) else wanted.dataset)
    folder = experiment_folder(out, wanted.name, data.name)
    cells = experiment_cells(wanted, folder, data)
    encoders = {cell.profile.encoder for cell in cells}
    whole_words = any((e.kind, e.unit) == ("scratch", "word") for e in encoders)
    if cause := near_zero_ceiling(data, whole_words=whole_words):
        raise InputError(f"{data.name}: {cause}")
    # A worker loads a named dataset for itself, but it does not know --encoding or --relations.
    source = data if isinstance(dataset, Dataset) or any(read_options()) else wanted.dataset
    records = {v: data_record(v.apply(data), v) for v in {cell.variant for cell in cells}}
    cells = [replace(c, dataset=source, data=records[c.variant], dev_only=dev_only) for c in cells]
    return Plan(wanted, data, folder, tuple(cells))


def experiment_cells(experiment: Experiment, folder: Path, data: Dataset | Language) -> list[Cell]:
    """List the cells of `experiment` under `folder`, for a dataset or for just its language."""
    first = [_first_cell(experiment, row, folder, data) for row in planned_rows(experiment)]
    return [cell.with_seed(seed) for seed in range(experiment.seeds) for cell in first]


def _first_cell(
    experiment: Experiment, planned: PlannedRow, folder: Path, data: Dataset | Language
) -> Cell:
    row, overrides = planned.row, planned.profile_changes
    assert row.name is not None
    if encoder := row.encoder or load_profile(experiment.profile, overrides).encoder.name:
        # A checkpoint must find a local encoder from any working folder.
        local = Path(encoder).expanduser()
        name = str(local.resolve()) if local.is_dir() else encoder
        overrides = with_overrides(overrides, {"encoder.name": name})
    profile = load_profile(experiment.profile, overrides)
    profile = profile.for_dataset(data) if isinstance(data, Dataset) else profile.for_language(data)
    table = folder / folder_name(profile.name + planned.data.suffix)
    return Cell(
        path=table / folder_name(row.name) / "seed-0",
        experiment=experiment.name,
        model=row.name,
        adapter=row.adapter,
        settings=row.settings,
        profile=profile,
        dataset=experiment.dataset,
        variant=planned.data,
        grid=planned.grid,
        config=cell_config(load_model(row.adapter), row.settings, profile, 0),
        data=None,
    )
