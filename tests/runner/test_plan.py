import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ece_bench.config.loading import built_in, load_experiment, load_profile
from ece_bench.config.overrides import with_overrides
from ece_bench.errors import InputError
from ece_bench.runner.plan import plan_experiment
from ece_bench.runner.store import folder_name
from tests.runner.helpers import GUESSER

TWO_ROWS = [GUESSER, {"name": "v1.5", "adapter": GUESSER, "settings": {"epochs": 9}}]


def test_profile_overrides_keep_the_other_keys():
    plain, changed = load_profile("tiny"), load_profile("tiny", {"training.epochs": 99})
    assert changed.training == plain.training.model_copy(update={"epochs": 99})
    assert (changed.name, changed.encoder) == ("tiny", plain.encoder)


def test_cells_go_seed_by_seed(bench):
    plan = plan_experiment(bench.write_experiment(models=TWO_ROWS, seeds=2))
    labels = ["guesser seed 0", "v1.5 seed 0", "guesser seed 1", "v1.5 seed 1"]
    assert [cell.label for cell in plan.cells] == labels


def test_set_reaches_the_profile_one_model_or_all(bench):
    path = bench.write_experiment(models=TWO_ROWS, overrides={"training": {"batch_size": 3}})
    overrides = {"v1.5.epochs": 7, "epochs": 5, "training.epochs": 2, "first_segment": True}
    cells = plan_experiment(path, overrides=overrides).cells
    assert [cell.config.settings["epochs"] for cell in cells] == [5, 7]
    profile = cells[0].profile
    assert (profile.training.epochs, profile.training.batch_size) == (2, 3)
    assert profile.first_segment


def test_models_names_a_row_or_another_model(bench):
    cells = plan_experiment(
        bench.write_experiment(models=TWO_ROWS), models=["v1.5", "linear"]
    ).cells
    assert [(cell.model, cell.settings) for cell in cells] == [
        ("v1.5", {"epochs": 9}),
        ("linear", {}),
    ]


def test_paths_are_relative_to_the_file_and_are_not_stored(bench):
    shutil.copy(GUESSER.rpartition(":")[0], bench.folder / "mine.py")
    shutil.copy(built_in("profile")["tiny"], bench.folder / "small.yaml")
    (bench.folder / "bert").mkdir()
    weights = bench.folder / "bert" / "weights"
    weights.write_text("1")
    row = {"adapter": "mine.py:Guesser", "encoder": "bert", "settings": {"resource": "./toy"}}
    path = bench.write_experiment(models=[row], profile="small.yaml")
    (cell,) = plan_experiment(path, out="out").cells
    assert cell.path == Path("out/trial/small/guesser/seed-0")
    assert cell.settings == {"resource": str(bench.folder / "toy")}
    assert cell.profile.encoder.name == str(bench.folder / "bert")
    assert str(bench.folder) not in json.dumps(cell.config.model_dump())
    weights.write_text("22")
    assert plan_experiment(path).cells[0].config != cell.config


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ({"seed": 2}, [], "trial.yaml, line 1: Unknown key 'seed'. Did you mean 'seeds'?"),
        ({"models": ["dualcorr"]}, [], "Did you mean 'dualcor'?"),
        ({"models": [GUESSER, GUESSER]}, [], "Two rows are named 'guesser'"),
        ({"models": [{"adapter": GUESSER, "settings": {"epoch": 1}}]}, [], "mean 'epochs'?"),
        ({"overrides": {"training.epoch": 1}}, [], "Did you mean 'epochs'?"),
        ({}, ["--models", "guessr"], "Did you mean 'guesser'?"),
        ({}, ["--models", ","], "names no model"),
        ({}, ["--profile", "tinny"], "Did you mean 'tiny'?"),
        ({}, ["--set", "trainng.epochs=1"], "Did you mean 'training.epochs'?"),
        ({}, ["--set", "batch_size=1"], "Did you mean 'training.batch_size'?"),
        ({}, ["--set", "guesser.epochs=many"], "valid integer"),
        ({}, ["--set", "epochs"], "expected key=value"),
        ({}, ["--seeds", "0"], "seeds"),
        ({}, ["--jobs", "0"], "at least 1"),
        ({}, ["--device", "gpu"], "expected auto, cpu, cuda"),
    ],
)
def test_mistakes_stop_the_run_before_it_writes(bench, cli, values, options, message):
    bench.write_experiment(**values)
    result = cli(*bench.arguments(*options))
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
    assert not bench.out.exists()


@given(st.text("./\\ %a:\0\n é", min_size=1, max_size=12))
def test_a_name_is_one_visible_folder(name):
    folder = folder_name(name)
    assert Path("out", folder).parts == ("out", folder)
    assert not folder.startswith(".")
    assert "\0" not in folder


def test_list_shows_every_kind(cli):
    listed = cli("list").stdout.split()
    assert {"dualcor", "ece-ccks", "compact", *built_in("experiment")} <= set(listed)
    assert all(load_experiment(name).description for name in built_in("experiment"))


@pytest.mark.parametrize(
    ("last_line", "message"),
    [
        ("  - dualcorr", "Unknown model"),
        ("  - {adapter: linear, nam: x}", "Did you mean 'name'"),
        ("  - {adapter: linear, name: [x]}", "valid string"),
        ("seeds: many", "valid integer"),
        ("overrides: {training.epoch: 1}", "Did you mean 'epochs'"),
    ],
)
def test_mistakes_in_a_file_name_their_line(bench, cli, last_line, message):
    bench.yaml.write_text(f"dataset: toy\nmodels:\n  - {GUESSER}\n{last_line}\n")
    stderr = cli(*bench.arguments()).stderr
    assert "trial.yaml, line 4: " in stderr
    assert message in stderr


def test_keys_inside_a_setting_are_not_paths():
    table = {"Life.Die": 2, 1: 3}
    assert with_overrides({"a": {"b": 1}}, {"a.table": table}) == {"a": {"b": 1, "table": table}}


def test_an_encoder_that_would_not_reach_a_row_is_refused():
    with pytest.raises(InputError, match="names its own encoder"):
        plan_experiment("encoders", overrides={"encoder.name": "bert-base-cased"})


def test_a_path_is_a_folder_even_if_a_corpus_has_its_name(bench, monkeypatch):
    monkeypatch.chdir(bench.write_dataset("sample").parent)
    assert plan_experiment(bench.yaml, dataset=Path("sample")).dataset.name == "own-sample"
