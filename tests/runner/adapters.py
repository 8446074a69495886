"""Cheap adapters that misbehave on request. Workers import this module, so it stays light."""

import os
import random
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

from ece_bench.adapter import BaseAdapter, FitSummary
from ece_bench.schema import Argument, CausalPair, Event, Text
from ece_bench.settings import Settings

# Names a folder through which a test watches and steers workers, without changing their config.
CONTROL = "ECE_BENCH_TEST_CONTROL"


class Guesser(BaseAdapter):
    """Draws one number an epoch, keeps them in its work folder, and predicts from them."""

    class Config(Settings):
        epochs: int = 3
        fault: str = ""
        resource: str = ""
        api_key: str = ""

    def fit(self, train, dev):
        control, seed = Path(os.environ[CONTROL]), self.context.seed
        if self.config.fault == "raise":
            raise ValueError("no good")
        if self.config.api_key:
            note(control / "keys", self.config.api_key)
            print("sending", self.config.api_key)
        if self.config.fault == "leak":
            raise ValueError(f"refused {self.config.api_key}")
        if self.config.fault == "open-file":
            self.log = (control / "unflushed").open("w")
            self.log.write("a line")
        if self.config.fault == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        note(control / "fits", str(seed))
        kept = self.context.work_dir / "draws"
        self.draws = kept.read_text().split() if kept.exists() else []
        for epoch in range(len(self.draws), self.config.epochs):
            if epoch == 2 and (control / "hold").exists():
                child = subprocess.Popen([sys.executable, "-Sc", "import time; time.sleep(60)"])
                note(control / "held", f"{os.getpid()} {child.pid}")
                while (control / "hold").exists():
                    time.sleep(0.02)
            note(control / "epochs", f"{seed} {epoch}")
            self.draws.append(str(random.Random(f"{seed} {epoch}").random()))
            kept.write_text(" ".join(self.draws))
            self.context.progress("training", epoch + 1, self.config.epochs)
        print("a line from the model")
        self.summary = FitSummary(resumed_core_seconds=100)

    def predict(self, texts):
        assert all(type(text) is Text for text in texts)
        if not Path(os.environ[CONTROL], "full").exists():
            note(Path(os.environ[CONTROL], "predicted"), " ".join(text.id for text in texts))
        if Path(os.environ[CONTROL], "unpredictable").exists():
            raise ValueError("no prediction")
        labels, draw = self.context.labels, random.Random(" ".join(self.draws))
        return [
            [
                CausalPair(
                    Event(draw.choice(labels.types), (Argument(labels.roles[0], word, 0, 2),)),
                    Event(draw.choice(labels.types)),
                    draw.random(),
                )
                for word in [text.text[:2]] * 2
            ]
            for text in texts
        ]

    def save(self, folder):
        if Path(os.environ[CONTROL], "unsavable").exists():
            raise TypeError("cannot save")
        if Path(os.environ[CONTROL], "full").exists():
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))  # as good as a full disk
        (folder / "draws").write_text(" ".join(self.draws))

    def load(self, folder):
        self.draws = (folder / "draws").read_text().split()


def note(path, line):
    with path.open("a") as file:
        file.write(line + "\n")
