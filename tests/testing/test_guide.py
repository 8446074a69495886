"""Runs the code in docs/adding-a-model.md, and the adapter that new-adapter writes."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from ece_bench.config.loading import load_profile
from ece_bench.registry import load_model
from ece_bench.testing import assert_contract
from tests.testing.test_registered_models import BRIEF

GUIDE = (Path(__file__).parents[2] / "docs" / "adding-a-model.md").read_text("utf-8")
FILES = dict(re.findall(r"```(?:python|toml)\n# (\S+)\n(.*?)```", GUIDE, re.DOTALL))


@pytest.fixture(autouse=True)
def users_folder(tmp_path, monkeypatch):
    for name, content in FILES.items():
        (tmp_path / name).write_text(content, "utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))


def test_the_adapters_are_short_and_meet_the_contract():
    assert max(content.count("\n") for content in FILES.values()) <= 60
    runpy.run_path("test_gazetteer.py")["test_contract"]()
    assert_contract("pointer.py:Pointer", profile=load_profile("tiny", BRIEF))


def test_the_guides_package_registers_its_model(tmp_path, monkeypatch, cli):
    build = "from setuptools import build_meta; build_meta.build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], check=True, capture_output=True)
    monkeypatch.syspath_prepend(next(tmp_path.glob("dist/*.whl")))
    assert "gazetteer" in cli("list").stdout
    assert ".whl" in sys.modules[load_model("gazetteer").cls.__module__].__file__
    assert cli("check-adapter", "gazetteer").returncode == 0


@pytest.mark.parametrize("language", ["zh", "en"])
def test_a_new_adapter_works_at_once(cli, language):
    assert "check-adapter my_model.py:MyModel" in cli("new-adapter", "my-model").stdout
    result = cli("check-adapter", "my_model.py:MyModel", "--language", language)
    assert (result.returncode, result.stdout.count("passed")) == (0, 8)
    result = cli("check-adapter", "my_model.py:MyModel", "--set", "min_similarity=2")
    assert result.returncode == 1
    assert "FAILED   learns" in result.stdout


@pytest.mark.parametrize("name", ["gazetteer", "../up", "3d", "json", "event", "none"])
def test_new_adapter_refuses_to_overwrite_or_write_what_cannot_run(cli, tmp_path, name):
    assert cli("new-adapter", name).returncode == 2
    assert {path.name: path.read_text("utf-8") for path in tmp_path.iterdir()} == FILES
