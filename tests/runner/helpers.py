import json
import signal
import subprocess
import sys
import time
from pathlib import Path

from tests.runner.adapters import CONTROL

GUESSER = f"{Path(__file__).with_name('adapters.py')}:Guesser"


class Bench:
    """A folder with a small dataset, an experiment file and a results folder."""

    def __init__(self, folder, monkeypatch):
        self.folder, self.out, self.control = folder, folder / "out", folder / "control"
        self.control.mkdir()
        self.started = []
        monkeypatch.setenv(CONTROL, str(self.control))
        self.write_dataset("toy")
        self.yaml = self.write_experiment()

    def write_dataset(self, name, word="铜矿"):
        (self.folder / name).mkdir(exist_ok=True)
        pair = {
            "cause": {"type": "减产", "arguments": [{"role": "product", "text": word}]},
            "effect": {"type": "涨价", "arguments": []},
        }
        for split in ("train", "dev", "test"):
            records = (
                {"id": f"{split}{n}", "text": f"{word}减产，涨价{split}{n}", "pairs": [pair]}
                for n in range(6)
            )
            lines = "".join(json.dumps(record) + "\n" for record in records)
            (self.folder / name / f"{split}.jsonl").write_text(lines)
        return self.folder / name

    def write_experiment(self, name="trial", **values):
        path = self.folder / f"{name}.yaml"
        defaults = {"dataset": "toy", "profile": "tiny", "models": [GUESSER]}
        path.write_text(json.dumps(defaults | values))
        return path

    def arguments(self, *more):
        return ["run", str(self.yaml), "--out", str(self.out), *map(str, more)]

    def start(self, *more):
        command = [sys.executable, "-m", "ece_bench", *self.arguments(*more)]
        pipe = subprocess.PIPE
        # A shell starts background jobs with Ctrl-C ignored, and children would inherit that.
        before = signal.signal(signal.SIGINT, signal.default_int_handler)
        self.started.append(subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True))
        signal.signal(signal.SIGINT, before)
        return self.started[-1]

    def cell(self, seed=0, experiment="trial", model="guesser"):
        return self.out / experiment / "tiny" / model / f"seed-{seed}"

    def noted(self, name):
        path = self.control / name
        return path.read_text().splitlines() if path.exists() else []


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


def results_of(cell):
    return [(cell / name).read_bytes() for name in ("test.jsonl.gz", "counts.json.gz")]


def files_with(secret, folder):
    files = list(filter(Path.is_file, folder.rglob("*")))
    assert files
    return [file for file in files if secret.encode() in file.read_bytes()]
