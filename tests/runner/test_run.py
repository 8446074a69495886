import gzip
import json
import socket

import pytest

from ece_bench import load_results
from ece_bench.results.reading import read_cells
from ece_bench.version import __version__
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


@pytest.mark.parametrize("options", [["--force"], ["--replace", "--set", "epochs=1"]])
def test_tuning_never_deletes_test_scores(finished, cli, options):
    arguments = finished.arguments("--dev-only", *options)
    assert "would stop here" in cli(*arguments, "--dry-run").stderr
    assert "Tune in another folder" in cli(*arguments).stderr
    assert (finished.cell() / "test.jsonl.gz").exists()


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
    assert cli(*finished.arguments("--seeds", 2)).returncode == 0
    edit_record(finished.cell(1), lambda record: record["implied_settings"].remove("fault"))
    assert "settings.fault was unset" in cli("report", finished.out).stderr


def test_force_trains_again_from_the_start(finished, cli):
    before = results_of(finished.cell())
    (finished.control / "unpredictable").touch()
    assert cli(*finished.arguments("--force")).returncode == 1
    assert results_of(finished.cell()) == before
    (finished.control / "unpredictable").unlink()
    assert cli(*finished.arguments("--force")).returncode == 0
    assert finished.noted("epochs") == ["0 0", "0 1", "0 2"] * 2


def test_a_forced_run_that_failed_is_not_done_and_can_go_on(finished, cli):
    assert cli(*finished.arguments("--force", "--slurm", "--sbatch", "time=soon")).returncode == 2
    assert cli(*finished.arguments("--force", "--dry-run")).stdout.startswith("pending")
    assert cli(*finished.arguments("--dry-run")).stdout.startswith("done")
    (finished.control / "unpredictable").touch()
    assert "--replace in place of --force" in cli(*finished.arguments("--force")).stderr
    assert "--force did not finish" in cli(*finished.arguments("--dry-run")).stdout
    assert "Tune in another folder" in cli(*finished.arguments("--dev-only")).stderr
    assert set(load_results(finished.out)["seed"]) == {1}
    (finished.control / "unpredictable").unlink()
    assert cli(*finished.arguments()).returncode == 0
    assert finished.noted("fits") == ["0"]
    assert cli(*finished.arguments("--dry-run")).stdout.startswith("done")


def test_another_dataset_gets_its_own_folder(finished, cli):
    result = cli(*finished.arguments("--dataset", finished.write_dataset("mine", "铁矿")))
    assert "trial@mine" in result.stderr
    assert read_cells(finished.out / "trial@mine")[0].record.data.name == "mine"
    assert len(read_cells(finished.out / "trial")) == 2


def test_any_name_makes_one_folder_under_any_locale(bench, monkeypatch):
    names = ["my_model 50% & co", "../../up", "modèle"]
    rows = [{"name": name, "adapter": GUESSER} for name in names]
    bench.yaml = bench.write_experiment("expérience", models=rows)
    for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0"}.items():
        monkeypatch.setenv(name, value)
    runner = bench.start()
    assert runner.wait() == 0, runner.stderr.read()
    stored = read_cells(bench.out / "expérience" / "tiny")
    assert {(c.record.experiment, c.record.model) for c in stored} == {
        ("expérience", name) for name in names
    }


def test_reference_results_change_only_on_purpose(finished, cli, monkeypatch):
    monkeypatch.chdir(finished.folder)
    finished.out = finished.out.rename("results")
    (finished.out / "REFERENCE.md").touch()
    before = (finished.cell() / "run.json").read_bytes()
    assert cli(*finished.arguments()).returncode == 0
    for options in (["--seeds", 3], ["--force"], ["--force", "--dev-only", "--update-reference"]):
        assert "among the reference results" in cli(*finished.arguments(*options)).stderr
    assert "reference results in results" in cli("report").stderr

    assert cli("run", finished.yaml, "--replace", "--dev-only").returncode == 0
    assert len(read_cells("my-results")) == 1
    assert "Reading my-results" in cli("report").stderr
    assert (finished.cell() / "run.json").read_bytes() == before
    assert cli(*finished.arguments("--seeds", 3, "--update-reference")).returncode == 0
    assert len(read_cells("results")) == 3


@pytest.mark.parametrize("kept_bytes", [None, 0, 30])
@pytest.mark.parametrize("name", ["run.json", "counts.json.gz", "test.jsonl.gz"])
def test_a_damaged_or_missing_file_is_named_and_made_again(finished, cli, name, kept_bytes):
    file, before = finished.cell() / name, results_of(finished.cell())
    file.unlink() if kept_bytes is None else file.write_bytes(file.read_bytes()[:kept_bytes])
    if name != "test.jsonl.gz":
        assert str(file) in cli("report", finished.out).stderr
    assert f"runs again ({file}: " in cli(*finished.arguments()).stderr
    assert results_of(finished.cell()) == before


def test_a_truncated_checkpoint_is_named_and_made_again(finished, cli):
    file = finished.cell() / "checkpoint" / "draws"
    whole = file.read_text()
    file.write_text(whole[:5])
    assert f"{file}: missing or truncated" in cli(*finished.arguments()).stderr
    assert file.read_text() == whole


def test_a_model_exits_as_in_its_own_script(bench, cli, monkeypatch):
    monkeypatch.chdir(bench.folder)
    (bench.folder / "random.py").write_text("raise SystemExit('not the standard library')")
    assert cli(*bench.arguments("--set", "fault=open-file")).returncode == 0
    assert bench.noted("unflushed") == ["a line"]


def test_a_cell_of_a_newer_format_is_refused(finished, cli):
    edit_record(finished.cell(), lambda record: record.update(format_version=3))
    result = cli(*finished.arguments("--force"))
    assert result.returncode == 2
    assert "format version 3 is newer" in result.stderr


def test_version(cli):
    assert cli("--version").stdout == f"ece-bench {__version__}\n"
