"""Runs docs/your-paper.md as written, from a wheel and outside the checkout."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
GUIDE = (ROOT / "docs" / "your-paper.md").read_text("utf-8")
FILES = dict(re.findall(r"```(?:python|latex)\n[#%] (\S+)\n(.*?)```", GUIDE, re.DOTALL))
COMMANDS = re.search(r"```sh\n(.*?)```", GUIDE, re.DOTALL)[1].splitlines()
PACKAGES = ("ece_bench", "baselines", "dualcor", "experiments", "results")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    source = tmp_path_factory.mktemp("source")
    for name in PACKAGES:
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("checkpoint"))
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    build = "from setuptools import build_meta; build_meta.build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    return zipfile.ZipFile(next(source.glob("dist/*.whl")))


def test_the_wheel_has_every_module_and_at_most_3_mb_of_reference_results(wheel):
    modules = [file for name in PACKAGES for file in (ROOT / name).rglob("*.py")]
    assert sum(name.endswith(".py") for name in wheel.namelist()) == len(modules)
    sizes = [f.file_size for f in wheel.infolist() if f.filename.startswith("ece_results/")]
    assert "ece_results/table1/runs.tar.xz" in wheel.namelist()
    assert sum(sizes) <= 3_000_000


def test_four_commands_lead_to_a_compiled_table(wheel, shared_data, tmp_path):
    installed, paper = tmp_path / "site-packages", tmp_path / "paper"
    wheel.extractall(installed)
    paper.mkdir()
    search = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {"PYTHONPATH": str(installed), "PATH": search, "ECE_BENCH_DATA": str(shared_data)}

    def shell(command):
        options = {"cwd": paper, "env": os.environ | environment, "stdin": subprocess.DEVNULL}
        done = subprocess.run(command, shell=True, capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    assert str(installed) in shell("python -c 'import ece_results as r; print(r.__file__)'")
    new_adapter, run, table, pdflatex = COMMANDS
    shell(new_adapter)
    for name, content in FILES.items():
        (paper / name).write_text(content, "utf-8")
    shell(run)
    shell(table)
    rows = {line.split(" & ")[0].strip(): line for line in (paper / "table.tex").open()}
    assert "46.63" in rows["DualCor (published)"]
    assert "CNN, from scratch" in rows["Ours"]
    assert float(re.search(r"\d+\.\d+", rows["Ours"])[0]) > 5

    if not shutil.which("pdflatex"):
        pytest.skip("the last command needs pdflatex")
    shell(pdflatex)
    assert (paper / "paper.pdf").stat().st_size > 1000
    assert "undefined" not in (paper / "paper.log").read_text("latin-1")
