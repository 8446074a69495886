"""Real processes and real signals."""

import os
import signal
from pathlib import Path

import pytest

from ece_bench.runner.store import read_cells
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


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_loses_neither_the_old_cell_nor_the_training(finished, cli):
    before = results_of(finished.cell())
    (finished.control / "full").touch()
    changed = finished.arguments("--replace", "--set", "epochs=2")
    result = cli(*changed)
    assert result.returncode == 1
    assert "No space left" in result.stderr
    assert results_of(finished.cell()) == before

    (finished.control / "full").unlink()
    assert cli(*changed).returncode == 0
    assert finished.noted("epochs") == ["0 0", "0 1"]
    assert results_of(finished.cell()) != before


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
