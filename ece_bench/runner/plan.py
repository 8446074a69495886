"""From an experiment and the command line's changes to its cells. Nothing is written here."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ece_bench.errors import InputError
from ece_bench.registry import load_model
from ece_bench.runner.cell import Cell
from ece_bench.runner.config import (
    Experiment,
    Row,
    built_in,
    find_file,
    load_experiment,
    load_profile,
    with_overrides,
)
from ece_bench.runner.identity import cell_config
from ece_bench.runner.rows import apply_overrides, select_rows
from ece_bench.runner.store import DamagedCell, StoredCell, cell_folders, folder_name, read_cell
from ece_bench.runner.yaml_file import line_of
from ece_bench.schema import Language

if TYPE_CHECKING:
    from ece_bench.data.dataset import Dataset


@dataclass(frozen=True)
class Plan:
    experiment: Experiment
    dataset: "Dataset"
    # <out>/<experiment>, or <out>/<experiment>@<dataset>.
    folder: Path
    # Seed by seed across models, so that a partial run is already a table.
    cells: tuple[Cell, ...]


def plan_experiment(
    experiment: str | Path,
    *,
    models: Sequence[str] | None = None,
    seeds: int | None = None,
    profile: str | Path | None = None,
    dataset: str | Path | None = None,
    overrides: Mapping[str, Any] | None = None,
    out: str | Path = "results",
    dev_only: bool = False,
) -> Plan:
    """Check every name and setting, load the dataset, and list the cells."""
    from ece_bench.data import load_dataset

    written = load_experiment(experiment)
    out = Path(out).expanduser()
    if out.exists() and not out.is_dir():
        raise InputError(f"--out {out}: not a folder.")
    with _pointing_at(find_file("experiment", experiment)):
        rows, for_profile = apply_overrides(select_rows(written, models), overrides or {})
        changes = {
            "models": rows,
            "seeds": written.seeds if seeds is None else seeds,
            "profile": written.profile if profile is None else str(profile),
            "dataset": written.dataset if dataset is None else str(dataset),
            "overrides": with_overrides(with_overrides({}, written.overrides), for_profile),
        }
        wanted = Experiment.parse(dict(written) | changes, "Options")
        # A first pass finds mistakes before the dataset is downloaded.
        experiment_cells(wanted.model_copy(update={"seeds": 1}), out, "zh")
    data = load_dataset(wanted.dataset)
    folder = _folder_for(out, wanted.name, data.name)
    cells = experiment_cells(wanted, folder, data.language, data.checksum)
    return Plan(wanted, data, folder, tuple(replace(cell, dev_only=dev_only) for cell in cells))


def experiment_cells(
    experiment: Experiment, folder: Path, language: Language, checksum: str | None = None
) -> list[Cell]:
    """The cells of `experiment` under `folder`; needs no corpus."""
    first = [
        _first_cell(experiment, row, folder, language, checksum)
        for row in select_rows(experiment, None)
    ]
    return [with_seed(cell, seed) for seed in range(experiment.seeds) for cell in first]


def with_seed(cell: Cell, seed: int) -> Cell:
    config = cell.config.model_copy(update={"seed": seed})
    return replace(cell, path=cell.path.with_name(f"seed-{seed}"), config=config)


def readable_cells(folder: Path) -> list[StoredCell]:
    """A damaged cell stops only the run that needs it."""
    cells = []
    for path in cell_folders(folder):
        with suppress(DamagedCell, OSError):
            cells.append(read_cell(path))
    return cells


@contextmanager
def _pointing_at(path: Path) -> Iterator[None]:
    """Adds file and line to an error about an unknown name that the experiment file holds."""
    try:
        yield
    except InputError as error:
        if path not in built_in("experiment").values() and (line := line_of(path, str(error))):
            raise InputError(f"{path}, line {line}: {error}") from None
        raise


def _first_cell(
    experiment: Experiment, row: Row, folder: Path, language: Language, checksum: str | None
) -> Cell:
    assert row.name is not None
    overrides = with_overrides({"encoder": {}}, experiment.overrides)
    encoder = row.encoder or load_profile(experiment.profile, overrides).encoder.name
    if encoder:
        # A checkpoint must find a local encoder from any working folder.
        local = Path(encoder).expanduser()
        name = str(local.resolve()) if local.is_dir() else encoder
        overrides = with_overrides(overrides, {"encoder.name": name})
    profile = load_profile(experiment.profile, overrides).for_language(language)
    settings = with_overrides({}, row.settings)
    return Cell(
        path=folder / folder_name(profile.name) / folder_name(row.name) / "seed-0",
        experiment=experiment.name,
        model=row.name,
        adapter=row.adapter,
        settings=settings,
        profile=profile,
        config=cell_config(load_model(row.adapter), settings, profile, 0),
        dataset=experiment.dataset,
        checksum=checksum,
    )


def _folder_for(out: Path, experiment: str, dataset: str) -> Path:
    plain, qualified = out / folder_name(experiment), out / folder_name(f"{experiment}@{dataset}")
    held = {cell.record.data.name for cell in readable_cells(plain)}
    if dataset in held:
        return plain
    return qualified if held or qualified.is_dir() else plain
