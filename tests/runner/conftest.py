import shutil

import pytest

from ece_bench.runner.run import run_experiment
from tests.runner.helpers import Bench


@pytest.fixture
def bench(tmp_path, monkeypatch):
    bench = Bench(tmp_path, monkeypatch)
    yield bench
    for process in bench.started:
        process.kill()
        process.communicate()


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory):
    """Two seeds, run once, side by side."""
    with pytest.MonkeyPatch.context() as patch:
        bench = Bench(tmp_path_factory.mktemp("undisturbed"), patch)
        assert not run_experiment(bench.yaml, out=bench.out, seeds=2, jobs=2).failures
    return bench


@pytest.fixture
def finished(bench, undisturbed):
    """A bench whose results folder already holds those two seeds."""
    shutil.copytree(undisturbed.out, bench.out)
    return bench
