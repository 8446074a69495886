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


def test_json_holds_just_the_metrics(cli, files):
    scores = json.loads(cli("score", *files, "--json").stdout)
    assert list(scores) == ["eae", "cet", "ece", "pair", "partial"]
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


def test_predictions_for_other_texts_are_refused(cli, tmp_path):
    gold = write(tmp_path / "gold.jsonl", english(4))
    dev = [r | {"id": n} for n, r in enumerate(english(4, start=4))]
    for command in (("score",), ("compare", gold)):
        result = cli(*command, write(tmp_path / "dev.jsonl", dev), "--gold", gold)
        assert "text differs from gold's for the ids '0', '1'" in result.stderr
        assert (
            "--split does not apply" in cli(*command, gold, "--gold", gold, "--split", "dev").stderr
        )
    cut = [r | {"text": r["text"][:20].upper()} for r in english(4)]
    assert cli("score", write(tmp_path / "cut.jsonl", cut), "--gold", gold).returncode == 0


def test_a_gold_folder_is_scored_on_the_named_split(cli, tmp_path):
    write_dataset(load_dataset("sample"), tmp_path)
    assert (
        "100.00"
        in cli("score", tmp_path / "dev.jsonl", "--gold", tmp_path, "--split", "dev").stdout
    )


def test_a_role_that_gold_never_uses_is_named(cli, tmp_path, caplog):
    gold = write(tmp_path / "gold.jsonl", english(1))
    mine = write(tmp_path / "mine.jsonl", [record(0, None, pair("halt thing=oil", "up item=gas"))])
    assert cli("score", mine, "--gold", gold).returncode == 0
    assert "never uses the role 'thing'" in caplog.text


def test_rows_without_ids_are_matched_by_text(cli, tmp_path):
    (gold := tmp_path / "gold.csv").write_text("text,cause,effect\na b,a,b\nc d,c,d\n")
    rows = [{"text": f"{c} {e}", "cause": c, "effect": e} for c, e in ("cd", "ab")]
    result = cli("score", write(tmp_path / "mine.jsonl", rows), "--gold", gold, "--json")
    assert json.loads(result.stdout)["pair"]["tp"] == 2


def test_rows_with_one_text_stay_apart_where_gold_has_each_id(cli, tmp_path):
    pairs = [[{"cause": c, "effect": e}] for c, e in ("ab", "ba")]
    records = [{"id": n, "text": "a b", "pairs": pairs[n]} for n in (0, 1)]
    (mine := tmp_path / "mine.csv").write_text("id,text,cause,effect\n0,a b,a,b\n1,a b,b,a\n")
    for gold in (write(tmp_path / "gold.jsonl", records), mine):
        assert json.loads(cli("score", mine, "--gold", gold, "--json").stdout)["pair"]["f1"] == 100
