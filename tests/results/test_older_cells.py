"""Counts that older cells lack: archived for reference cells, otherwise computed, or unknown."""

import configparser
import csv
import gzip
import io
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from ece_bench import load_results
from ece_bench.data import load_dataset, to_record, write_dataset
from ece_bench.data.corpora import download, scite
from ece_bench.metrics import METRICS
from ece_bench.results import reading, rescoring
from ece_bench.results.archive import COUNTS_ARCHIVE, RUNS_ARCHIVE
from ece_bench.results.reading import DamagedCell, read_cell, read_cells
from ece_bench.results.record import COUNTS_FILE, PREDICTIONS_FILE, RUN_FILE
from ece_bench.runner.importing import import_predictions
from ece_bench.runner.store import write_gzip
from tests.results.archived_counts import RESULTS, remake, stored, wanted

MAX_INSTALLED_BYTES = 3_000_000
PLANNED_CELLS = 270


def older_cell(folder, dataset, missed=5):
    """A cell with only what format 1 stored, and the same cell's counts and scores in full."""
    records = [to_record(e.id, e.pairs if n >= missed else ()) for n, e in enumerate(dataset.test)]
    (file := folder / "predictions.json").write_text(json.dumps(records))
    [cell] = import_predictions(file, "old", out=folder, dataset=dataset, replace=True)
    whole = cell.counts()["test"]
    counts = json.loads(gzip.decompress((cell.path / COUNTS_FILE).read_bytes()))["test"]
    del counts["by_type"], counts["pair_counts"], counts["errors"]["wrong_link"]
    write_gzip(cell.path / COUNTS_FILE, json.dumps({"test": counts, "dev": counts}).encode())
    run = json.loads((cell.path / RUN_FILE).read_bytes())
    del run["scores"]["test"]["strict"]["pair"], run["scores"]["test"]["strict"]["partial"]
    run["scores"]["dev"] = run["scores"]["test"]
    (cell.path / RUN_FILE).write_text(json.dumps(run))
    return read_cell(cell.path), whole, cell.record.scores["test"]["strict"]


def installed_files():
    setup = configparser.ConfigParser()
    setup.read(RESULTS.parent / "setup.cfg")
    patterns = setup["options.package_data"]["ece_results"].split(",")
    return [path for pattern in patterns for path in RESULTS.glob(pattern.strip())]


@pytest.fixture(scope="module")
def sample():
    return load_dataset("sample")


def test_an_older_cell_gives_what_a_new_one_stores_and_is_not_rewritten(tmp_path, sample):
    cell, whole, scores = older_cell(tmp_path, sample)
    before = (cell.path / COUNTS_FILE).read_bytes()
    assert cell.known_counts("test") == reading.KnownCounts(whole)
    assert {metric: cell.score("test", "strict", metric) for metric in METRICS} == scores
    assert (cell.path / COUNTS_FILE).read_bytes() == before
    # An event has one type, so the types' strict EAE counts add up to the total.
    totals = np.sum(list(cell.type_counts("test")["strict"].values()), axis=0)
    assert totals[:3].tolist() == list(scores["eae"].values())[:3]


def test_what_cannot_be_computed_is_unknown_and_says_why(tmp_path, sample):
    own = replace(sample, name="own")
    cell, whole, _ = older_cell(tmp_path, own)

    def problem(dataset, split="test"):
        fresh = replace(cell, dataset=dataset)
        assert fresh.score(split, "strict", "pair") is fresh.type_counts(split) is None
        return fresh.known_counts(split).problem

    assert replace(cell, dataset=own).known_counts("test").counts == whole
    assert "keeps no dev predictions" in problem(own, "dev")
    assert "own is not a built-in dataset" in problem(None)
    assert "not the data it was made from" in problem(replace(own, checksum="other"))
    file = cell.path / PREDICTIONS_FILE
    write_gzip(file, json.dumps([to_record(e.id, ()) for e in own.test]).encode())
    assert "does not give the stored counts" in problem(own)
    file.unlink()
    assert problem(own).startswith(PREDICTIONS_FILE)


@pytest.mark.parametrize("cached", [None, b"a broken download"])
def test_nothing_is_downloaded(tmp_path, sample, monkeypatch, cached):
    cell, _, _ = older_cell(tmp_path, sample)
    monkeypatch.delenv("ECE_BENCH_DATA", raising=False)
    monkeypatch.setenv("ECE_BENCH_CACHE", str(tmp_path))
    monkeypatch.delattr(download.Remote, "_download")
    for file in scite.REMOTE.files if cached else ():
        (tmp_path / "data/scite").mkdir(parents=True, exist_ok=True)
        (tmp_path / "data/scite" / file).write_bytes(cached)
    cell.record.data.name = "scite"
    assert "`ece-bench data scite` downloads it" in cell.known_counts("test").problem


def test_commands_show_unknown_until_they_are_given_the_data(tmp_path, sample, cli):
    write_dataset(sample, data := tmp_path / "own")
    cell, _, scores = older_cell(tmp_path, load_dataset(data))
    f1 = scores["pair"]["f1"]

    def table(*options):
        done = cli("table", tmp_path, "--rows", "old", "--format", "csv", *options)
        return next(csv.DictReader(io.StringIO(done.stdout)))

    assert table()["pair f1"] == "unknown" and "--dataset ./own" in table()["notes"]
    assert table("--dataset", data)["pair f1"] == f"{f1:.2f}"
    assert float(table("--dataset", data, "--by", "type", "--metrics", "pair")["old pair f1"]) > 0
    assert "No row has counts by type" in cli("table", tmp_path, "--rows=old", "--by=type").stderr

    unknown = json.loads(cli("compare", cell.path, cell.path, "--json").stdout)
    assert unknown["a"]["f1"]["pair"] is None and set(unknown["differences"]) == set(METRICS[:3])
    assert "Unknown for A, B" in cli("compare", cell.path, cell.path).stdout
    known = json.loads(cli("compare", cell.path, cell.path, "--dataset", data, "--json").stdout)
    assert known["a"]["f1"]["pair"] == f1

    pair = load_results(tmp_path).query("metric == 'pair'")
    assert len(pair) == 2 and pair[["tp", "f1"]].isna().all(axis=None)


def test_an_archive_of_other_predictions_is_not_used(tmp_path, sample):
    older_cell(tmp_path, sample)
    remake(tmp_path)
    cell, whole, _ = older_cell(tmp_path, sample, missed=9)
    assert cell.known_counts("test").counts == whole


def test_a_damaged_archive_is_named(tmp_path, sample):
    cell, _, _ = older_cell(tmp_path, sample)
    remake(tmp_path)
    for archive in tmp_path.rglob("*.tar.xz"):
        archive.write_bytes(archive.read_bytes()[:-40])
    with pytest.raises(DamagedCell, match=f"{COUNTS_ARCHIVE}: damaged"):
        cell.known_counts("test")
    shutil.rmtree(cell.path.parents[1])
    with pytest.raises(DamagedCell, match=f"{RUNS_ARCHIVE}: damaged"):
        read_cells(tmp_path)


def test_the_archives_hold_the_reference_cells():
    is_current = stored(RESULTS) == wanted(RESULTS)
    assert is_current, "run `make tables`"


def test_the_archived_counts_are_those_of_the_predictions(shared_data):
    """One seed of each row, since all of them would take minutes."""
    for cell in (cell for cell in read_cells(RESULTS) if cell.record.seed == 0):
        rescored = rescoring.rescore(cell.path / PREDICTIONS_FILE, cell.record.data)
        assert cell.known_counts("test").counts == rescored, cell.path


def test_the_installed_files_are_small_and_need_no_corpus(tmp_path, monkeypatch):
    originals, size = read_cells(RESULTS), sum(path.stat().st_size for path in installed_files())
    assert size * max(1, PLANNED_CELLS / len(originals)) <= MAX_INSTALLED_BYTES
    for path in installed_files():
        copy = tmp_path / path.relative_to(RESULTS)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)
    monkeypatch.delattr(reading, "rescore")
    for cell, original in zip(read_cells(tmp_path), originals, strict=True):
        assert cell.path.relative_to(tmp_path) == original.path.relative_to(RESULTS)
        assert cell.record == original.record
        counts = cell.known_counts("test").counts
        assert counts.is_complete and counts.counts == original.counts()["test"].counts
