import gzip
import json

from ece_bench.runner.run import run_experiment
from tests.runner.helpers import results_of

# The real DualCor, whose worker kills itself when a test's `hold` file says so.
STOPPING = """
import os, signal
from dataclasses import replace
from pathlib import Path
from dualcor.adapter import DualCor

class Stopping(DualCor):
    def __init__(self, config, context):
        control = Path(os.environ["ECE_BENCH_TEST_CONTROL"])

        def progress(stage, done, total):
            with (control / "steps").open("a") as steps:
                print(done, file=steps)
            if done > 0.6 * total and (control / "hold").exists():
                os.kill(os.getpid(), signal.SIGKILL)

        super().__init__(config, replace(context, progress=progress))
"""


def test_a_killed_dualcor_resumes_to_the_same_predictions(bench):
    (bench.folder / "stopping.py").write_text(STOPPING)
    training = {"epochs": 4, "min_steps": 0, "batch_size": 2, "thresholds": [0.01]}
    path = bench.write_experiment(models=["stopping.py:Stopping"], overrides={"training": training})

    def run(out):
        (bench.control / "steps").unlink(missing_ok=True)
        return run_experiment(path, out=bench.folder / out, device="cpu")

    (whole,) = run("whole").cells
    steps = bench.noted("steps")
    (bench.control / "hold").touch()
    assert run("resumed").failures
    (bench.control / "hold").unlink()
    (resumed,) = run("resumed").cells

    assert bench.noted("steps") == steps[len(steps) // 2 :]
    assert resumed.record.training.curve == whole.record.training.curve
    assert results_of(resumed.path) == results_of(whole.path)
    assert any(
        json.loads(line)["pairs"]
        for line in gzip.decompress(results_of(whole.path)[0]).splitlines()
    )
