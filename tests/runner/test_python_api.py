"""Classes and datasets from a user's script, which has no `__main__` guard."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import ece_bench
from ece_bench.errors import InputError
from ece_bench.inline_model import InlineModel
from ece_bench.registry import load_model, model_spec
from ece_bench.results.reading import read_cells
from ece_bench.runner.run import RunResult
from tests.report.factory import write_row

SCRIPT = """
import re, sys
from dataclasses import dataclass
from functools import cached_property, lru_cache
import numpy as np
import ece_bench
from ece_bench.adapter import BaseAdapter
from ece_bench.settings import Settings
lazy from operator import getitem

COUNT = np.array([int(sys.argv[1])])
WORDS, PATTERN = {"a", "b", "c", "d"}, re.compile("x+")

@dataclass
class Memory:
    pairs: list

@lru_cache
def first(pairs):
    return [pair.within(0, 0) for pair in pairs if WORDS and PATTERN][: getitem(COUNT, 0)]

class MyModel(BaseAdapter):
    class Config(Settings):
        depth: int = 1

    def fit(self, train, dev):
        self.memory = Memory(first(train[0].pairs))

    @cached_property
    def pairs(self):
        return self.memory.pairs

    def predict(self, texts):
        return [self.pairs for _ in texts]

data = ece_bench.load_dataset("sample")
result = ece_bench.run_experiment("demo", models=[MyModel], dataset=data, out="mine")
scores = result.cells[0].record.scores["test"]["strict"]["cet"]
print(result.cells[0].record.model, scores["tp"] + scores["fp"] > 0, result.failures)
"""


def test_a_class_in_a_script_runs_and_goes_out_of_date_with_what_it_uses(tmp_path):
    def run(count, script=SCRIPT):
        command = [sys.executable, "-", str(count)]
        return subprocess.run(command, input=script, cwd=tmp_path, capture_output=True, text=True)

    first = run(1)
    assert first.stdout == "my-model True {}\n", first.stderr
    assert "1 of 1 cells are already done" in run(1, "\n\nunused = 1" + SCRIPT).stderr
    assert "out of date" in run(0).stderr
    assert "out of date" in run(1, SCRIPT.replace("train[0]", "train[1]")).stderr


def test_a_class_that_can_be_imported_is_known_by_its_name():
    from ece_baselines.linear import Linear
    from ece_bench.adapter import BaseAdapter

    assert model_spec(Linear) == "linear"
    assert model_spec(BaseAdapter) == "ece_bench.adapter:BaseAdapter"
    with pytest.raises(InputError, match="not a list"):
        model_spec([])


def test_a_class_that_cannot_be_sent_to_a_worker_says_so():
    import threading

    class Locked:
        lock = threading.Lock()

    with pytest.raises(InputError, match="cannot be sent to a worker"):
        model_spec(Locked)


def test_a_changed_dataset_does_not_pass_for_the_original(tmp_path):
    data = ece_bench.load_dataset("sample")
    less = replace(data, train=data.train[:20])
    records = [
        ece_bench.run_experiment("demo", models="linear", dataset=d, out=tmp_path).cells[0].record
        for d in (data, less)
    ]
    assert [record.data.name for record in records] == ["sample", "own-sample"]
    assert records[0].scores != records[1].scores
    cut = data.with_splits({"train": data.train, "dev": data.dev, "test": data.test[:5]})
    assert ece_bench.load_dataset(cut).name == "own-sample"


def test_a_variable_named_like_an_attribute_is_no_part_of_a_class(monkeypatch):
    class Local:
        def predict(self, texts):
            return [item.text for item in texts]

    before = InlineModel.of(Local).digest
    monkeypatch.setitem(globals(), "text", "unrelated")
    assert InlineModel.of(Local).digest == before


@pytest.mark.parametrize("has_init", [True, False])
def test_a_file_with_relative_imports_loads_and_tracks_its_package(tmp_path, monkeypatch, has_init):
    monkeypatch.setattr(sys, "path", list(sys.path))
    folder = tmp_path / f"their_package_{has_init}"
    folder.mkdir()
    if has_init:
        (folder / "__init__.py").touch()
    (folder / "base.py").write_text("from ece_baselines.linear import Linear as Base")
    (folder / "model.py").write_text("from .base import Base\nclass Mine(Base): pass")
    spec = f"{folder / 'model.py'}:Mine"
    assert load_model(spec).name == "mine"
    assert not ece_bench.run_experiment("demo", models=[spec], out=tmp_path / "out").failures
    (folder / "base.py").write_text("from ece_baselines.linear import Linear as Base  # edited")
    with pytest.raises(InputError, match=f"the code of {folder.name}.base differs"):
        ece_bench.run_experiment("demo", models=[spec], out=tmp_path / "out")
    with pytest.raises(InputError, match="rename the folder json"):
        load_model(f"{folder.rename(tmp_path / 'json') / 'model.py'}:Mine")


def test_a_result_is_short_when_a_notebook_shows_it(tmp_path):
    write_row(tmp_path, "mine", 3)
    shown = repr(RunResult(Path("mine"), read_cells(tmp_path), {"mine seed 3": "No memory"}))
    assert "No memory" in shown and len(shown) < 200
