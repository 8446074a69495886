import pytest

from ece_bench.errors import InputError
from ece_bench.results.reading import read_cells
from ece_bench.runner.plan import plan_experiment
from tests.runner.helpers import GUESSER


def test_each_combination_that_concerns_a_model_is_one_row(bench):
    grid = {"epochs": [1, 2], "training": {"batch_size": [4, 5]}}
    path = bench.write_experiment(models=[GUESSER, "linear"], grid=grid)
    cells = {cell.model: cell for cell in plan_experiment(path).cells}
    assert len(cells) == 6
    cell = cells["guesser (epochs=2, training.batch_size=4)"]
    assert (cell.settings, cell.profile.training.batch_size) == ({"epochs": 2}, 4)
    assert "linear (training.batch_size=5)" in cells

    fixed = plan_experiment(path, overrides={"training.batch_size": 9}).cells
    assert [c.model for c in fixed] == ["guesser (epochs=1)", "linear", "guesser (epochs=2)"]


@pytest.mark.parametrize("keys", [("epochs", "guesser.epochs"), ("guesser.epochs", "epochs")])
def test_set_fixes_a_grid_key_however_it_is_spelled(bench, keys):
    path = bench.write_experiment(grid={keys[0]: [1, 2]})
    (cell,) = plan_experiment(path, overrides={keys[1]: 7}).cells
    assert (cell.model, cell.settings) == ("guesser", {"epochs": 7})


def test_set_may_not_fix_a_grid_key_for_only_some_rows(bench):
    models = [GUESSER, {"name": "other", "adapter": GUESSER}]
    path = bench.write_experiment(models=models, grid={"epochs": [1, 2]})
    with pytest.raises(InputError, match="for only some rows"):
        plan_experiment(path, overrides={"other.epochs": 7})


def test_the_keys_of_a_model_that_is_left_out_leave_the_grid(bench):
    path = bench.write_experiment(models=[GUESSER, "linear"], grid={"guesser.epochs": [1, 2]})
    assert [cell.model for cell in plan_experiment(path, models=["linear"]).cells] == ["linear"]


def test_each_variant_of_the_data_is_a_table_of_its_own(bench, cli):
    bench.write_experiment(grid={"data.train_fraction": [0.5, 1]})
    assert cli(*bench.arguments()).returncode == 0
    result = cli(*bench.arguments("--set", "data.train_fraction=1", "--set", "data.split_seed=2"))
    assert result.returncode == 0
    assert "made differently" not in result.stderr
    assert {(c.path.parents[1].name, c.record.data.name) for c in read_cells(bench.out)} == {
        (f"tiny{suffix}", f"toy{suffix}") for suffix in ("", "+train_fraction=0.5", "+split_seed=2")
    }
    assert "2 of 2 cells are already done" in cli(*bench.arguments()).stderr


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ("{epoch: [1]}", "line 4: grid: Unknown key 'epoch'. Did you mean 'epochs'?"),
        ("{epochs: 1}", "line 4: grid.epochs: Input should be a valid list"),
        ("{epochs: [many]}", "valid integer"),
        ("{data.train_fraction: [10]}", "less than or equal to 1"),
        ("{data.fraction: [0.1]}", "Did you mean 'data.train_fraction'?"),
        (str({key: list(range(11)) for key in "abc"}), "limit of 1,000 combinations"),
    ],
)
def test_mistakes_in_a_grid_stop_the_run(bench, cli, grid, message):
    bench.yaml.write_text(f"dataset: toy\nmodels:\n  - {GUESSER}\ngrid: {grid}\n")
    assert message in cli(*bench.arguments()).stderr
    assert not bench.out.exists()
