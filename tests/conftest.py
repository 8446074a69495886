import io
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

# Tests run side by side, and small models gain nothing from threads.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ECE_BENCH_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def shared_data():
    if not os.environ.get("ECE_BENCH_DATA"):
        pytest.skip("needs the corpora: set ECE_BENCH_DATA")
    return Path(os.environ["ECE_BENCH_DATA"]).resolve()


@pytest.fixture
def cli(monkeypatch, capfd):
    """Runs the real entry point in this process."""
    from ece_bench.cli.app import main

    def run(*arguments, stdin=None):
        command = ["ece-bench", *map(str, arguments)]
        monkeypatch.setattr(sys, "argv", command)
        if stdin is not None:
            data = stdin.encode() if isinstance(stdin, str) else stdin
            stream = io.TextIOWrapper(io.BufferedReader(io.BytesIO(data)), encoding="utf-8")
            monkeypatch.setattr(sys, "stdin", stream)
        capfd.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main()
        return subprocess.CompletedProcess(command, stopped.value.code or 0, *capfd.readouterr())

    return run


@pytest.fixture(scope="session")
def small_bert(tmp_path_factory):
    """Profile changes that name a small BERT on disk, in place of a downloaded one."""
    from tests.neural import save_small_bert

    return save_small_bert(tmp_path_factory.mktemp("bert"))
