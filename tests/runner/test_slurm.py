"""Against the real Slurm that scripts/slurm-local.sh starts, and never against another."""

import os
import signal
import subprocess

import pytest

from ece_bench.results.reading import read_cells
from tests.runner.helpers import GUESSER, files_with, is_alive, results_of, wait_for

pytestmark = [
    pytest.mark.slurm,
    pytest.mark.skipif(
        "ECE_BENCH_SLURM_STATE" not in os.environ, reason="run it through scripts/slurm-local.sh"
    ),
]


def test_jobs_give_the_local_predictions_and_report_crashes(bench, undisturbed, cli):
    crash = {"name": "crash", "adapter": GUESSER, "settings": {"fault": "raise"}}
    bench.write_experiment(models=[GUESSER, crash], seeds=2)
    options = [f"--sbatch={o}" for o in ("partition=main", "mem-per-cpu=2G", "time=10:00:00")]
    result = cli(*bench.arguments("--slurm", "--jobs", 1, "--set", "api_key=not-a-key", *options))
    assert set(bench.noted("keys")) == {"not-a-key"}
    assert not files_with("not-a-key", bench.out)
    assert result.returncode == 1
    assert "crash seed 1: ValueError: no good" in result.stderr
    for seed in (0, 1):
        assert results_of(bench.cell(seed)) == results_of(undisturbed.cell(seed))


def test_ctrl_c_cancels_the_jobs_and_the_next_run_resumes(bench, cli):
    (bench.control / "hold").touch()
    runner = bench.start("--slurm")
    wait_for(lambda: bench.noted("held"))
    runner.send_signal(signal.SIGINT)
    assert runner.wait() == 130
    wait_for(lambda: not subprocess.check_output(["squeue", "--noheader"]))
    assert not any(map(is_alive, bench.noted("held")[0].split()))
    assert read_cells(bench.out) == []
    (bench.control / "hold").unlink()
    assert cli(*bench.arguments("--slurm")).returncode == 0
    assert bench.noted("epochs") == ["0 0", "0 1", "0 2"]


def test_a_refused_submission_is_one_message(bench, cli):
    result = cli(*bench.arguments("--slurm", "--sbatch", "partition=none"))
    assert result.returncode == 2
    assert "Slurm refused" in result.stderr


def test_a_preempted_job_is_queued_again_and_resumes(bench, undisturbed):
    def queued(state):
        return subprocess.check_output(["squeue", "--noheader", "--states", state, "--format=%i"])

    (bench.control / "hold").touch()
    runner = bench.start("--slurm", "--sbatch", "time=10:00:00")
    wait_for(lambda: bench.noted("held"))
    job = queued("running").decode().strip()
    subprocess.run(["scancel", "--signal=USR2", job], check=True)
    wait_for(lambda: queued("pending"))
    (bench.control / "hold").unlink()
    subprocess.run(["scontrol", "update", f"JobId={job}", "StartTime=now"], check=True)
    assert runner.wait() == 0
    assert bench.noted("epochs") == ["0 0", "0 1", "0 2"]
    assert results_of(bench.cell()) == results_of(undisturbed.cell())
