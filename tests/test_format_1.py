"""What release 0.1.0 stored still opens.

`fixtures/format-1.tar.xz` was written by that release: a small checkpoint of each model, with
repeating weights so that it packs well, and two cells of a user's adapter.
"""

import json
import tarfile
from pathlib import Path

import pytest

from ece_bench.checkpoint import load_checkpoint
from ece_bench.errors import InputError
from ece_bench.extraction import Extractor
from ece_bench.nn import Batch
from ece_bench.report import paper
from ece_bench.runner.store import read_cells
from tests.neural import sample


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("format-1")
    with tarfile.open(Path(__file__).with_name("fixtures") / "format-1.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.mark.parametrize("name", [*paper.main_models(), "linear", "pair-first"])
def test_a_checkpoint_computes_what_it_did(stored, name):
    """The figure is the loss on eight texts or, for `linear`, the sum of its confidences."""
    model, texts = load_checkpoint(stored / "checkpoints" / name), sample().dev[:8]
    predicted = model.predict(texts)
    if name == "linear":
        figure = sum(pair.score for pairs in predicted for pair in pairs)
    else:
        figure = model.members[0].eval().loss(Batch(model.training_instances(texts), "cpu")).item()
    expected = json.loads((stored / "checkpoints" / "expected.json").read_text())
    assert len(predicted) == len(texts)
    assert figure == pytest.approx(expected[name], rel=1e-4)


def test_cells_open_with_their_secrets_masked_and_take_more_seeds(stored, cli, monkeypatch):
    monkeypatch.chdir(stored)
    assert "not-a-real-key" not in str(read_cells("results"))
    result = cli("run", "demo", "--models", "keyed.py:Keyed", "--seeds", 3)
    assert "2 of 3 cells are already done" in result.stderr
    assert [cell.record.format_version for cell in read_cells("results")] == [1, 1, 2]
    report = cli("report").stdout
    assert "Seeds: 3." in report and "Pair F1" in report and "Unknown for" not in report
