"""Every published cell is what its experiment file would make today."""

from pathlib import Path

import pytest

from ece_bench.config.loading import built_in, load_experiment
from ece_bench.data import load_dataset
from ece_bench.results.identity import data_differences, data_record
from ece_bench.results.reading import read_cells
from ece_bench.runner.cell import Status, cell_status
from ece_bench.runner.plan import experiment_cells

ROOT = Path(__file__).parents[2]
LANGUAGES = {"ece-ccks": "zh", "causal-news": "en", "scite": "en", "phee": "en", "sample": "zh"}
CELLS = {
    "table1": 60,
    "ablation": 18,
    "strong": 3,
    "causal-news": 30,
    "scite": 30,
    "phee": 30,
    "scite-ensemble": 3,
    "seq2seq": 2,
}
# These stay as release 0.1.0 made them until their new cells, in results-next/, are all done.
BEING_RERUN = ("ablation",)
# This row's test scores are not read until its tuning ends.
BEING_TUNED = ROOT / "results/table1/compact/trigger-link"


def planned(name, folder, **changes):
    experiment = load_experiment(name).model_copy(update=changes)
    cells = experiment_cells(experiment, ROOT / folder / name, LANGUAGES[experiment.dataset])
    return {cell.path: cell_status(cell) for cell in cells}


@pytest.mark.parametrize("name", sorted(built_in("experiment")))
def test_a_reference_table_is_whole_and_made_by_one_recipe(name):
    stored = read_cells(ROOT / "results" / name / load_experiment(name).profile)
    statuses = planned(name, "results")
    assert len(stored) == CELLS.get(name, 0)
    for cell in stored:
        cell.check_files()
    if name in BEING_RERUN:
        assert {cell.record.versions["ece-bench"] for cell in stored} == {"0.1.0"}
    else:
        done = {path for path, status in statuses.items() if status == Status("done")}
        owed = {path for path in statuses if stored and path.parent != BEING_TUNED}
        assert done == {cell.path for cell in stored} == owed


def test_the_cells_of_unfinished_tables_are_current():
    stored = [*read_cells(ROOT / "results-next"), *read_cells(ROOT / "results/table1/paper")]
    assert stored
    for cell in stored:
        cell.check_files()
        folder = cell.path.relative_to(ROOT).parts[0]
        statuses = planned(cell.record.experiment, folder, profile=cell.record.profile)
        assert statuses.get(cell.path) == Status("done"), cell.path


@pytest.mark.parametrize("name", CELLS)
def test_cells_were_made_from_the_corpus(name, shared_data):
    data = data_record(load_dataset(load_experiment(name).dataset))
    cells = [*read_cells(ROOT / "results" / name), *read_cells(ROOT / "results-next" / name)]
    assert cells
    assert {cell.record.data.checksum for cell in cells} == {data.checksum}
    current = [cell.record.data for cell in cells if cell.record.format_version > 1]
    assert not [change for stored in current for change in data_differences(stored, data)]
