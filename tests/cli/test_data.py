import json

from ece_bench import registry
from ece_bench.data import load_dataset
from tests.data.builders import doccano, english, lines, pair, record, write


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


def test_drop_invalid_goes_on_without_the_bad_rows(cli, tmp_path):
    rows = "".join(f"rain {n} made floods,rain,{'floods' if n else 'mud'}\n" for n in range(12))
    (path := tmp_path / "a.csv").write_text("text,cause,effect\n" + rows)
    assert "--drop-invalid" in cli("data", path).stderr
    assert "needs --write" in cli("data", path, "--drop-invalid").stderr
    result = cli("data", path, "--write", tmp_path / "out", "--drop-invalid")
    assert result.returncode == 0
    assert "a.csv, row 2: the argument 'mud'" in result.stdout
    assert "Left out 1 record with" in result.stdout
    dataset = load_dataset(tmp_path / "out")
    assert len(dataset.train + dataset.dev + dataset.test) == 11


def test_a_ceiling_near_0_is_a_problem(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(registry, "model_names", lambda: ["dualcor"])
    links = [{"cause": "a", "effect": "b"}, {"cause": "c", "effect": "d"}]
    records = [{"id": n, "text": f"a b c d {n}", "pairs": links} for n in range(5)]
    output = cli("data", write(tmp_path / "a.jsonl", records)).stdout
    assert "the ceiling is near 0 (under 10 Pair F1) for dualcor" in output
    assert "No problems" not in output


def test_the_reading_options_reach_the_workers(cli, tmp_path):
    spans, links = [(0, 4, "cause"), (10, 16, "effect")], [(0, 1, "yes"), (1, 0, "other")]
    records = [doccano(n, f"rain made floods £{n}", spans, links) for n in range(10)]
    (path := tmp_path / "a.jsonl").write_bytes(lines(records).encode("cp850"))
    command = ("run", "demo", "--models", "linear", "--dataset", path, "--out", tmp_path / "out")
    assert "Unknown encoding" in cli(*command, "--encoding", "rot13").stderr
    result = cli(*command, "--seeds", 1, "--relations", "yes", "--encoding", "cp850")
    assert result.returncode == 0, result.stderr
    assert "100.00" in result.stdout
