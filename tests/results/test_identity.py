"""A stored cell is reused if and only if all that shaped it is unchanged."""

import json
import os
import sys

import pytest

from ece_bench.errors import InputError
from ece_bench.registry import load_model
from ece_bench.report import build_report
from ece_bench.results import sources
from ece_bench.results.reading import read_cells
from ece_bench.runner.cell import cell_status
from ece_bench.runner.plan import plan_experiment
from ece_bench.runner.run import run_experiment

MODEL = """
import importlib, importlib.util, multiprocessing, os, pathlib, runpy, subprocess, sys
HERE = pathlib.Path(__file__).parent
def count(): return importlib.import_module("lib." + "shallow").COUNT
{top}
class Mine:
    def __init__(self, config, context):
        self.work_dir = context.work_dir

    def fit(self, train, dev):
        {late}
        kept = self.work_dir / "kept"
        if not kept.exists():
            kept.write_text(str(COUNT))
        assert "ECE_BENCH_TEST_FAIL" not in os.environ
        self.pairs = [pair.within(0, 0) for pair in train[0].pairs][: int(kept.read_text())]

    def predict(self, texts):
        return [self.pairs for _ in texts]
"""
BY_PATH = (
    "file = pathlib.Path(__file__).parent / 'lib/deep.py'; "
    "spec = importlib.util.spec_from_file_location('any', file); "
    "found = importlib.util.module_from_spec(spec); spec.loader.exec_module(found); "
    "COUNT = found.COUNT"
)
IMPORTS = {
    "top": {"top": "from lib.shallow import COUNT", "late": ""},
    "late": {"top": "", "late": "from lib.shallow import COUNT"},
    "dynamic": {"top": "", "late": "COUNT = count()"},
    "dynamic at the top": {"top": "COUNT = count()", "late": ""},
    "in a pool": {
        "top": "",
        "late": "COUNT = multiprocessing.get_context('fork').Pool(1).apply(count)",
    },
    "runpy": {"top": "", "late": "COUNT = runpy.run_path(str(HERE / 'lib/deep.py'))['COUNT']"},
    "script": {
        "top": "",
        "late": "COUNT = int(subprocess.check_output([sys.executable, '-B', HERE / 'script.py']))",
    },
    "by path": {"top": "", "late": BY_PATH},
}


class Project:
    """A user's model, whose result is decided two imports away, in lib/deep.py."""

    def __init__(self, folder, kind, spec="mine.py:Mine"):
        self.folder, self.spec = folder, spec
        (folder / "lib").mkdir(parents=True)
        (folder / "mine.py").write_text(MODEL.format(**IMPORTS[kind]))
        (folder / "lib" / "shallow.py").write_text("from .deep import COUNT\n")
        (folder / "script.py").write_text("from lib.shallow import COUNT; print(COUNT)")
        self.edit(0)

    def edit(self, count):
        """Size and time stay the same, so Python's cached bytecode does not notice."""
        (self.folder / "lib" / "deep.py").write_text(f"COUNT = {count}\n")
        os.utime(self.folder / "lib" / "deep.py", (10**9, 10**9))

    def run(self, **options):
        return run_experiment("demo", models=[self.spec], **options)

    def state(self):
        return cell_status(plan_experiment("demo", models=[self.spec]).cells[0]).state


def predicted(cell):
    scores = cell.record.scores["dev"]["strict"]["cet"]
    return scores["tp"] + scores["fp"]


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    yield
    for name in ("mine", "lib", "lib.shallow", "lib.deep"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize(
    ("kind", "spec"), [*((kind, "mine.py:Mine") for kind in IMPORTS), ("late", "mine:Mine")]
)
def test_an_edit_to_any_imported_module_makes_a_cell_out_of_date(tmp_path, kind, spec):
    project = Project(tmp_path, kind, spec)
    assert [predicted(cell) for cell in project.run(seeds=2).cells] == [0, 0]
    (tmp_path / "unrelated.py").write_text("x = 1")
    assert project.state() == "done"
    assert str(tmp_path) not in (read_cells("results")[0].path / "run.json").read_text()

    project.edit(1)
    with pytest.raises(InputError, match=r"out of date:\n.*lib.deep"):
        project.run(seeds=3)
    assert predicted(project.run(replace=True).cells[0]) > 0
    with pytest.raises(InputError, match=r"cannot be averaged.*lib.deep"):
        build_report("results")


@pytest.mark.parametrize("kind", ["late", "dynamic", "dynamic at the top"])
def test_training_does_not_resume_across_an_edit(tmp_path, monkeypatch, kind):
    project = Project(tmp_path, kind)
    monkeypatch.setenv("ECE_BENCH_TEST_FAIL", "1")
    assert project.run().failures
    monkeypatch.delenv("ECE_BENCH_TEST_FAIL")
    project.edit(1)
    assert predicted(project.run().cells[0]) > 0


def test_a_dynamic_import_that_finds_another_file_is_other_code(tmp_path, monkeypatch):
    project = Project(tmp_path / "model", "dynamic", "model/mine.py:Mine")
    project.run()
    Project(tmp_path / "other", "dynamic").edit(1)
    monkeypatch.syspath_prepend(tmp_path / "other")
    assert project.state() == "out of date"


def test_a_cell_whose_code_is_edited_before_it_is_imported_is_not_stored(tmp_path, monkeypatch):
    editing = "(HERE / 'lib/deep.py').write_text('COUNT = 1'); from lib.shallow import COUNT"
    monkeypatch.setitem(IMPORTS, "editing", {"top": "", "late": editing})
    (cause,) = Project(tmp_path, "editing").run().failures.values()
    assert "lib.deep was edited while this cell ran" in cause
    assert read_cells("results") == []


@pytest.mark.parametrize("folder", ["self.work_dir", "pathlib.Path(self.kept.name)"])
def test_code_that_a_model_generates_is_not_its_source(tmp_path, monkeypatch, folder):
    generating = (
        "import tempfile; type(self).kept = tempfile.TemporaryDirectory(); "
        f"f = {folder} / 'g.py'; f.write_text('C = 1'); COUNT = runpy.run_path(str(f))['C']"
    )
    monkeypatch.setitem(IMPORTS, "generating", {"top": "", "late": generating})
    project = Project(tmp_path, "generating")
    assert not project.run().failures
    assert project.state() == "done"


def test_settings_that_a_validator_or_a_set_rewrites_stay_current(tmp_path):
    project = Project(tmp_path, "top")
    config = """
from pydantic import field_validator
from ece_bench.settings import Settings
class Config(Settings):
    words: frozenset[str] = frozenset("abcdefgh")
    file: pathlib.Path
    _resolved = field_validator("file")(lambda path: path.resolve())
Mine.Config = Config
"""
    project.run(out="before")  # The edited file must be imported anew in this process.
    with (tmp_path / "mine.py").open("a") as file:
        file.write(config)
    result = project.run(overrides={"file": "script.py"}, seeds=2)
    assert (len(result.cells), result.failures) == (2, {})


@pytest.mark.parametrize("kind", ["late", "top"])
def test_models_in_two_folders_each_import_their_own_modules(tmp_path, kind):
    Project(tmp_path / "a", kind)
    Project(tmp_path / "b", kind).edit(1)
    assert kind == "late" or [
        load_model(f"{name}/mine.py:Mine").cls.fit.__globals__["COUNT"] for name in "ab"
    ] == [
        0,
        1,
    ]
    rows = [{"name": name, "adapter": f"{name}/mine.py:Mine"} for name in "ab"]
    experiment = {"dataset": "sample", "profile": "tiny", "models": rows}
    (tmp_path / "both.yaml").write_text(json.dumps(experiment))
    assert [predicted(cell) > 0 for cell in run_experiment("both.yaml").cells] == [False, True]


def test_an_edit_to_a_built_in_model_counts_for_the_models_that_import_it(tmp_path, monkeypatch):
    committed = json.loads(sources.DIGESTS_FILE.read_text())
    before_an_edit = committed | {"ece_baselines.components.role_tagger": "other"}
    (tmp_path / "digests.json").write_text(json.dumps(before_an_edit))
    monkeypatch.setattr(sources, "DIGESTS_FILE", tmp_path / "digests.json")
    edited = {name: list(sources.source_digests(load_model(name))) for name in ("casece", "dmbert")}
    assert edited == {"casece": ["ece_baselines.components.role_tagger"], "dmbert": []}


def test_the_same_examples_read_in_another_way_are_other_data(tmp_path, monkeypatch):
    from dataclasses import replace

    from ece_bench.data import load_dataset

    project = Project(tmp_path, "top")
    project.run()
    cut = replace(load_dataset("sample"), max_characters=9)
    monkeypatch.setattr("ece_bench.runner.plan.load_dataset", lambda _: cut)
    with pytest.raises(InputError, match="max_characters was None, is now 9"):
        project.run()
