import gzip
import json
import socket
import subprocess

import pytest

from ece_bench.errors import InputError
from ece_bench.runner.store import read_cells
from tests.runner.helpers import GUESSER, results_of


def edit_record(cell, change):
    record = json.loads((cell / "run.json").read_text())
    change(record)
    (cell / "run.json").write_text(json.dumps(record))


def test_a_cell_holds_what_its_scores_came_from(undisturbed, cli):
    first, _ = read_cells(undisturbed.out)
    files = sorted(path.name for path in first.path.iterdir())
    assert files == ["checkpoint", "counts.json.gz", "run.json", "test.jsonl.gz"]
    gold = undisturbed.folder / "toy" / "test.jsonl"
    rescored = cli("score", first.path / "test.jsonl.gz", "--gold", gold, "--json")
    assert json.loads(rescored.stdout) == first.record.scores["test"]["strict"]
    hits = sum(row[3] for row in first.counts()["test"].counts["strict"])
    assert hits == first.record.scores["test"]["strict"]["cet"]["tp"] > 0
    assert 100 <= first.record.timings.fit_core_seconds < 110  # the adapter says it resumed 100
    for line in gzip.decompress(results_of(first.path)[0]).splitlines():
        record = json.loads(line)
        scores = [pair["score"] for pair in record["pairs"]]
        assert "text" not in record
        assert scores == sorted((round(score, 4) for score in scores), reverse=True)
    stored = (first.path / "run.json").read_text()
    assert str(undisturbed.folder) not in stored
    assert f'"{socket.gethostname()}"' not in stored
    assert not list(undisturbed.out.rglob("*.work-*"))


def test_only_missing_cells_run_and_jobs_change_nothing(finished, undisturbed, cli):
    (finished.cell(1) / "test.jsonl.gz").unlink()
    statuses = cli(*finished.arguments("--seeds", 3, "--dry-run")).stdout.splitlines()
    assert [line.split()[0] for line in statuses] == ["done", "pending", "pending"]
    result = cli(*finished.arguments("--seeds", 2, "--jobs", 1))
    assert finished.noted("epochs") == ["1 0", "1 1", "1 2"]
    assert results_of(finished.cell(1)) == results_of(undisturbed.cell(1))
    assert "ECE" in result.stdout
    assert "a line from the model" in result.stderr
    assert "a line from the model" not in result.stdout


def test_dev_only_never_touches_test_and_does_not_finish_a_cell(bench, cli):
    assert cli(*bench.arguments("--dev-only")).returncode == 0
    assert "test" not in " ".join(bench.noted("predicted"))
    assert list(read_cells(bench.out)[0].record.scores) == ["dev"]
    assert not (bench.cell() / "test.jsonl.gz").exists()
    assert cli(*bench.arguments("--dry-run")).stdout.startswith("pending")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--set", "epochs=1"], "settings.epochs was 3, is now 1"),
        (["--set", "training.batch_size=77"], "profile.training.batch_size"),
        ([], "the data differs"),
    ],
)
def test_changes_are_refused(finished, cli, options, message):
    if not options:
        finished.write_dataset("toy", "铁矿")
    before = (finished.cell() / "run.json").read_bytes()
    result = cli(*finished.arguments(*options))
    assert result.returncode == 2
    assert message in result.stderr
    assert (finished.cell() / "run.json").read_bytes() == before


def test_new_settings_do_not_join_other_seeds_of_a_row(finished, cli):
    (finished.cell(0) / "run.json").unlink()
    result = cli(*finished.arguments("--set", "epochs=1"))
    assert result.returncode == 2
    assert "guesser seed 1" in result.stderr


def test_replace_reruns_and_names_what_it_left(finished, cli):
    result = cli(*finished.arguments("--set", "epochs=1", "--replace"))
    assert [cell.record.config.settings["epochs"] for cell in read_cells(finished.out)] == [1, 3]
    assert "made differently:\n  guesser seed 1" in result.stderr


def test_a_field_added_with_a_default_voids_nothing(finished, cli):
    def as_before_the_fields(record):
        del record["config"]["settings"]["fault"]
        del record["config"]["profile"]["training"]["members"]

    edit_record(finished.cell(), as_before_the_fields)
    assert cli(*finished.arguments("--dry-run")).stdout.startswith("done")


def test_the_demo_reruns_cells_of_another_version_only(bench, cli):
    demo = ["run", "demo", "--models", GUESSER, "--out", bench.out]
    assert cli(*demo).returncode == 0
    assert cli(*demo, "--set", "epochs=1").returncode == 2

    def as_before_an_upgrade(record):
        record["versions"]["code"] = record["config"]["adapter_version"] = "old"

    edit_record(bench.cell(experiment="demo"), as_before_an_upgrade)
    result = cli(*demo)
    assert result.returncode == 0
    assert "runs again" in result.stderr
    assert "synthetic" in result.stdout.lower()


def test_another_dataset_gets_its_own_folder(finished, cli):
    result = cli(*finished.arguments("--dataset", finished.write_dataset("mine", "铁矿")))
    assert "trial@mine" in result.stderr
    assert read_cells(finished.out / "trial@mine")[0].record.data.name == "mine"
    assert len(read_cells(finished.out / "trial")) == 2


def test_an_identical_cell_is_copied_under_any_name(finished, cli):
    names = ["my_model 50% & co", "../../up"]
    finished.yaml = finished.write_experiment(
        "other", models=[{"name": name, "adapter": GUESSER} for name in names]
    )
    assert "copied from" in cli(*finished.arguments()).stderr
    assert finished.noted("epochs") == []
    copies = read_cells(finished.out / "other" / "tiny")
    assert {(cell.record.experiment, cell.record.model) for cell in copies} == {
        ("other", name) for name in names
    }
    assert results_of(finished.cell(0, "other", names[0])) == results_of(finished.cell())
    cli(*finished.arguments("--models", names[0], "--seeds", 2, "--replace"))
    assert finished.noted("epochs") == ["1 0", "1 1", "1 2"]


def test_committed_cells_are_named(finished, cli):
    for command in (["init"], ["add", finished.cell(1)]):
        subprocess.run(["git", *command], cwd=finished.folder, check=True, capture_output=True)
    stderr = cli(*finished.arguments("--seeds", 2)).stderr
    assert "not trained here:\n  guesser: seed 1\n" in stderr
    assert "afresh" in stderr


def test_damaged_and_newer_cells_are_refused(finished, cli):
    (finished.cell() / "run.json").write_text('{"format_ver')
    with pytest.raises(InputError, match=r"run\.json: damaged"):
        read_cells(finished.out)
    assert cli(*finished.arguments("--dry-run")).stdout.startswith("out of date")
    edit_record(finished.cell(1), lambda record: record.update(format_version=2))
    result = cli(*finished.arguments("--seeds", 2, "--replace"))
    assert result.returncode == 2
    assert "format version 2 is newer" in result.stderr
