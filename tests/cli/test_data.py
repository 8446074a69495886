import json

from ece_bench import registry
from ece_bench.data import load_dataset
from tests.data.builders import english, pair, record, write


def test_errors_are_all_listed_and_nothing_is_written(cli, tmp_path):
    bad = [record(0, "again"), record(9, "oil", pair("down item=coal", "up"))]
    path = write(tmp_path / "mine.jsonl", english(4) + bad)
    result = cli("data", path, "--write", tmp_path / "out")
    assert result.returncode == 2
    assert "line 5" in result.stdout
    assert "line 6" in result.stdout
    assert not (tmp_path / "out").exists()
    assert [p["line"] for p in json.loads(cli("data", path, "--json").stdout)["problems"]] == [5, 6]


def test_a_split_by_another_seed_is_written_out(cli, tmp_path):
    path = write(tmp_path / "mine.jsonl", english(30))
    assert cli("data", path, "--write", tmp_path / "out", "--split-seed", 3).returncode == 0
    assert load_dataset(tmp_path / "out").checksum == load_dataset(path, 3).checksum


def test_ceilings_survive_a_broken_model_and_labels_only_in_test(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(registry, "model_names", lambda: ["no_such_module:Model", "dualcor"])
    write(tmp_path / "train.jsonl", english(4))
    write(tmp_path / "dev.jsonl", english(1, start=5))
    write(tmp_path / "test.jsonl", [*english(1, start=6), record(7, "a", pair("new x=a", "up"))])
    figures = json.loads(cli("data", tmp_path, "--json").stdout)
    assert figures["not_in_train"] == {"types": ["new"], "roles": ["x"]}
    assert "error" in figures["ceilings"]["no_such_module:Model"]
    ece = figures["ceilings"]["dualcor"]["ece"]
    assert (ece["tp"], ece["fp"], ece["fn"]) == (2, 0, 1)
