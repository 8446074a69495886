"""Every cell under results/ is what its experiment file would make today."""

from pathlib import Path

import pytest

from ece_bench.data import load_dataset
from ece_bench.runner.cell import Status, cell_status
from ece_bench.runner.committed import committed
from ece_bench.runner.config import built_in, load_experiment
from ece_bench.runner.plan import experiment_cells
from ece_bench.runner.store import read_cell

RESULTS = Path(__file__).parents[2] / "results"
LANGUAGES = {"ece-ccks": "zh", "causal-news": "en"}
COMMITTED = sorted(committed(RESULTS))
EXPERIMENTS = sorted({path.relative_to(RESULTS).parts[0] for path in COMMITTED})


def cells_of(name):
    return [path for path in COMMITTED if RESULTS / name in path.parents]


@pytest.mark.parametrize("name", sorted(set(built_in("experiment")) - {"demo"} | set(EXPERIMENTS)))
def test_experiments_are_valid_and_their_committed_cells_match(name):
    experiment = load_experiment(name)
    planned = experiment_cells(experiment, RESULTS / name, LANGUAGES[experiment.dataset])
    statuses = {cell.path: cell_status(cell) for cell in planned}
    assert len(statuses) == len(experiment.models) * experiment.seeds
    for path in cells_of(name):
        assert statuses.get(path) == Status("done"), path


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_committed_cells_were_made_from_the_corpus(name, shared_data):
    checksum = load_dataset(load_experiment(name).dataset).checksum
    assert {read_cell(path).record.data.checksum for path in cells_of(name)} == {checksum}
