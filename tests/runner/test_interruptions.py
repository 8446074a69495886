"""Real processes and real signals."""

import os
import signal
import threading

import pytest

from ece_bench.results.reading import read_cells
from ece_bench.results.siblings import redo_mark
from ece_bench.runner.run import run_experiment
from tests.runner.helpers import GUESSER, is_alive, results_of, wait_for


@pytest.mark.parametrize(
    ("victim", "number", "status"),
    [("runner", signal.SIGINT, 130), ("runner", signal.SIGKILL, -9), ("worker", signal.SIGKILL, 1)],
)
def test_a_stopped_run_leaves_no_process_and_resumes(
    bench, undisturbed, cli, victim, number, status
):
    (bench.control / "hold").touch()
    runner = bench.start()
    wait_for(lambda: bench.noted("held"))
    worker, its_child = map(int, bench.noted("held")[0].split())
    os.kill(runner.pid if victim == "runner" else worker, number)
    assert "Traceback" not in runner.communicate()[1]
    assert runner.returncode == status
    wait_for(lambda: not is_alive(worker) and not is_alive(its_child), seconds=30)
    assert read_cells(bench.out) == []

    (bench.control / "hold").unlink()
    assert cli(*bench.arguments()).returncode == 0
    assert bench.noted("epochs") == ["0 0", "0 1", "0 2"]
    assert results_of(bench.cell()) == results_of(undisturbed.cell())
    assert not list(bench.out.rglob("*.log"))


def test_force_does_not_settle_for_a_cell_that_was_already_training(bench):
    (bench.control / "hold").touch()
    first = bench.start()
    wait_for(lambda: bench.noted("held"))
    forcing = bench.start("--force")
    wait_for(redo_mark(bench.cell()).exists)
    (bench.control / "hold").unlink()
    first.communicate(), forcing.communicate()
    assert forcing.returncode == 0
    assert bench.noted("epochs") == ["0 0", "0 1", "0 2"] * 2
    assert not redo_mark(bench.cell()).exists()


def test_a_full_disk_loses_neither_the_old_cell_nor_the_training(finished, cli):
    before = results_of(finished.cell())
    (finished.control / "full").touch()
    changed = finished.arguments("--replace", "--set", "epochs=2")
    result = cli(*changed)
    assert result.returncode == 1
    assert "File too large" in result.stderr
    assert results_of(finished.cell()) == before

    (finished.control / "full").unlink()
    assert cli(*changed).returncode == 0
    assert finished.noted("epochs") == ["0 0", "0 1"]
    assert results_of(finished.cell()) != before


def test_scores_are_kept_when_saving_fails(bench, undisturbed, cli):
    (bench.control / "unsavable").touch()
    result = cli(*bench.arguments())
    assert result.returncode == 0
    assert "no checkpoint, as save failed with TypeError: cannot save" in result.stderr
    assert results_of(bench.cell()) == results_of(undisturbed.cell())
    assert list(bench.out.rglob(".seed-0.work-*/draws"))


@pytest.mark.parametrize("damaged", [False, True])
def test_the_trained_model_is_kept_when_predicting_fails(bench, undisturbed, cli, damaged):
    (bench.control / "unpredictable").touch()
    assert "The trained model is kept in" in cli(*bench.arguments()).stderr
    (bench.control / "unpredictable").unlink()
    if damaged:
        next(bench.out.rglob(".trained/draws")).write_text("")
    result = cli(*bench.arguments())
    assert ("damaged checkpoint: draws" in result.stderr) == damaged
    assert len(bench.noted("fits")) == 1 + damaged
    assert results_of(bench.cell()) == results_of(undisturbed.cell())
    assert read_cells(bench.out)[0].record.timings.fit_core_seconds >= 100


def test_a_silent_model_still_gets_lines_in_the_log(bench, monkeypatch):
    lines, hold = [], bench.control / "hold"

    def log(line):
        lines.append(line)
        if bench.noted("held") and sum("seed 0: training" in line for line in lines) >= 3:
            hold.unlink(missing_ok=True)

    hold.touch()
    monkeypatch.setattr("ece_bench.runner.display.LOG_SECONDS", 0.1)
    monkeypatch.setattr("ece_bench.runner.display.log", log)
    monkeypatch.setattr("ece_bench.runner.executors.local.POLL_SECONDS", 0.1)
    timer = threading.Timer(60, hold.unlink, [True])
    timer.start()
    assert not run_experiment(bench.yaml, out=bench.out).failures
    assert timer.is_alive()
    timer.cancel()


def test_two_runners_share_the_cells(bench, undisturbed):
    (bench.control / "hold").touch()
    runners = [bench.start("--seeds", 2, "--jobs", 1) for _ in range(2)]
    wait_for(lambda: len(bench.noted("held")) == 2)
    (bench.control / "hold").unlink()
    tables = [runner.communicate()[0] for runner in runners]
    assert [runner.returncode for runner in runners] == [0, 0]
    assert tables[0] == tables[1]
    assert len(bench.noted("epochs")) == 6
    assert results_of(bench.cell(1)) == results_of(undisturbed.cell(1))


def test_crashes_are_recorded_and_the_rest_go_on(bench, cli):
    faulty = [{"name": f, "adapter": GUESSER, "settings": {"fault": f}} for f in ("raise", "kill")]
    bench.write_experiment(models=[*faulty, GUESSER])
    result = cli(*bench.arguments("--jobs", 1))
    assert result.returncode == 1
    assert "raise seed 0: ValueError: no good" in result.stderr
    assert "kill seed 0: The worker was ended by a signal" in result.stderr
    assert "in fit" in bench.cell(model="raise").with_name(".seed-0.failed.log").read_text()
    assert [cell.record.model for cell in read_cells(bench.out)] == ["guesser"]
    assert "raise seed 0 (failed last time)" in cli(*bench.arguments("--dry-run")).stdout
