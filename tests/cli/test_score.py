import json
from dataclasses import replace

import pytest

from ece_bench.data import load_dataset, to_record, write_dataset
from tests.data.builders import english, pair, record, write


@pytest.fixture
def files(tmp_path):
    gold = write(tmp_path / "gold.jsonl", english(4))
    wrong = record(3, None, pair("[red]\x1b[2J", "up item=gas"))
    return write(tmp_path / "mine.jsonl", [wrong, *english(3)]), "--gold", gold


def test_json_holds_just_the_three_metrics(cli, files):
    scores = json.loads(cli("score", *files, "--json").stdout)
    assert list(scores) == ["eae", "cet", "ece"]
    assert scores["cet"] == {"tp": 3, "fp": 1, "fn": 1, "precision": 75, "recall": 75, "f1": 75}


def test_the_table_keeps_users_text_as_text(cli, files):
    output = cli("score", *files, "--by-type").stdout
    overall = next(line for line in output.splitlines() if line.startswith("Overall"))
    assert overall.split()[1:5] == ["4", "100.00", "87.50", "93.33"]
    assert "[red]\\x1b[2J" in output


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--scorer", "released"], "ECE-CCKS only"),
        (["--scorer", "strct"], "Did you mean 'strict'"),
        (["--dataset", "sample"], "not both"),
    ],
)
def test_bad_options_exit_2(cli, files, options, cause):
    result = cli("score", *files, *options)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr


def test_scores_on_the_sample_are_labelled_synthetic(cli, tmp_path):
    path = write(tmp_path / "p.jsonl", [to_record(e.id, ()) for e in load_dataset("sample").test])
    assert "Synthetic" in cli("score", path, "--dataset", "sample").stdout
    assert "Synthetic" in cli("score", path, "--dataset", "sample", "--json").stderr


def test_a_copy_is_scored_as_its_metadata_says(cli, tmp_path):
    sample = replace(load_dataset("sample"), scorers=("strict", "released"))
    write_dataset(sample, tmp_path)
    command = ("score", tmp_path / "test.jsonl", "--scorer", "released", "--by-type")
    output = cli(*command, "--dataset", tmp_path).stdout
    assert "Synthetic" in output
    assert "干旱 Drought" in output
    assert "干旱 Drought" in cli(*command, "--gold", tmp_path / "test.jsonl").stdout
