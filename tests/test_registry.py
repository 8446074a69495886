import subprocess
import sys

import pytest

from ece_bench.errors import InputError
from ece_bench.registry import load_model, model_names
from tests.toy import context_for

PLAIN = "class MyModel:\n def fit(self, train, dev): pass\n def predict(self, texts): return []\n"


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))


def register(folder, monkeypatch, line):
    info = folder / "third_party-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: third-party\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[ece_bench.models]\n{line}\n")
    monkeypatch.syspath_prepend(folder)


def test_listing_imports_no_model():
    code = (
        "import sys; from ece_bench.registry import model_names; assert 'linear' in model_names();"
        "assert not {'torch', 'sklearn', 'dualcor', 'ece_baselines'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_file_is_known_by_its_content_and_not_its_folder(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(PLAIN + " mark = 1\n")
    first = load_model(f"{path}:MyModel")
    path.write_text(PLAIN + " mark = 2\n")
    second = load_model("mine.py:MyModel")
    assert (first.name, first.identity) == (second.name, "mine.py:MyModel")
    assert first.version != second.version
    assert second.build({}, context_for()).mark == 2
    with pytest.raises(InputError, match="Unknown key 'depth'"):
        second.configure({"depth": 1})


def test_a_module_in_the_working_folder_cannot_pass_for_a_registered_model(tmp_path):
    (tmp_path / "my_own_linear.py").write_text(PLAIN.replace("MyModel", "Linear") + " version = 7")
    entry = load_model("my_own_linear:Linear")
    assert (entry.name, entry.version) == ("custom-linear", "7")


@pytest.mark.parametrize(
    ("spec", "code", "message"),
    [
        ("dualcore", "", "Did you mean 'dualcor'"),
        ("a.py", PLAIN, "file.py:Class"),
        ("b.py:MyModel", "", "no file b.py"),
        ("a.py:MyModle", PLAIN, "Did you mean 'MyModel'"),
        ("a.py:MyModel", "\nimport no_such_library", r"no_such_library.*a\.py, line 2"),
        ("a.py:MyModel", "def (", "SyntaxError.*line 1"),
        ("a.py:MyModel", "raise SystemExit(0)", "failed to import"),
        ("a.py:MyModel", "class MyModel: pass", "fit"),
        ("a.py:MyModel", PLAIN + " def __init__(self): pass", r"\(config, context\)"),
        ("a.py:MyModel", PLAIN + " Config = dict", "Config must subclass"),
    ],
)
def test_bad_models_are_named_with_the_cause(tmp_path, spec, code, message):
    (tmp_path / "a.py").write_text(code)
    with pytest.raises(InputError, match=message):
        load_model(spec)


def test_a_failing_import_breaks_only_that_model(tmp_path, monkeypatch, cli):
    (tmp_path / "broken_plugin.py").write_text("raise RuntimeError('no GPU')")
    register(tmp_path, monkeypatch, "broken = broken_plugin:Model")
    assert "broken" in model_names()
    assert cli("list").returncode == 0
    assert load_model("linear").name == "linear"
    result = cli("check-adapter", "broken")
    assert result.returncode == 2
    assert "no GPU" in result.stderr


def test_a_package_cannot_silently_take_over_a_name(tmp_path, monkeypatch):
    register(tmp_path, monkeypatch, "linear = tests.toy:Rule")
    with pytest.raises(InputError, match="Several packages"):
        load_model("linear")
