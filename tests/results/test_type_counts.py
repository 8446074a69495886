"""Counts by type: stored in new cells, archived for reference cells, and otherwise computed."""

import configparser
import gzip
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from ece_bench.data import load_dataset, to_record
from ece_bench.errors import InputError
from ece_bench.results import reading
from ece_bench.results.archive import ARCHIVE_FILE
from ece_bench.results.reading import DamagedCell, read_cells
from ece_bench.results.record import COUNTS_FILE, PREDICTIONS_FILE
from ece_bench.runner.importing import import_predictions
from ece_bench.runner.store import write_gzip
from tests.results.archived_counts import RESULTS, remake, stored, wanted

MAX_INSTALLED_BYTES = 3_000_000


def older_cell(folder, dataset, missed=5):
    """A cell with no counts by type, and the counts that were taken out of it."""
    records = [to_record(e.id, e.pairs if n >= missed else ()) for n, e in enumerate(dataset.test)]
    (file := folder / "predictions.json").write_text(json.dumps(records))
    [cell] = import_predictions(file, "old", out=folder, dataset=dataset, replace=True)
    counts = json.loads(gzip.decompress((cell.path / COUNTS_FILE).read_bytes()))
    by_type = counts["test"].pop("by_type")
    write_gzip(cell.path / COUNTS_FILE, json.dumps(counts | {"dev": counts["test"]}).encode())
    return cell, by_type


def installed_files():
    setup = configparser.ConfigParser()
    setup.read(RESULTS.parent / "setup.cfg")
    patterns = setup["options.package_data"]["ece_results"].split(",")
    return [path for pattern in patterns for path in RESULTS.glob(pattern.strip())]


@pytest.fixture(scope="module")
def sample():
    return load_dataset("sample")


def test_an_older_cell_gives_what_a_new_one_stores_and_is_not_rewritten(tmp_path, sample):
    cell, by_type = older_cell(tmp_path, sample)
    before = (cell.path / COUNTS_FILE).read_bytes()
    assert cell.type_counts("test") == by_type
    assert (cell.path / COUNTS_FILE).read_bytes() == before
    # An event has one type, so the types' strict EAE counts add up to the total.
    totals = np.sum(list(by_type["strict"].values()), axis=0)
    assert totals[:3].tolist() == list(cell.record.scores["test"]["strict"]["eae"].values())[:3]


def test_what_cannot_be_computed_says_why(tmp_path, sample):
    own = replace(sample, name="own")
    cell, by_type = older_cell(tmp_path, own)
    assert cell.type_counts("test", own) == by_type
    for arguments, message in [
        (["train"], "has no train scores"),
        (["dev"], "keeps no dev predictions"),
        (["test"], "own is not a built-in dataset"),
        (["test", replace(own, checksum="other")], "not the data it was made from"),
    ]:
        with pytest.raises(InputError, match=message):
            cell.type_counts(*arguments)

    file = cell.path / PREDICTIONS_FILE
    write_gzip(file, json.dumps([to_record(e.id, ()) for e in own.test]).encode())
    with pytest.raises(InputError, match="does not give the scores"):
        cell.type_counts("test", own)
    file.unlink()
    with pytest.raises(InputError, match=r"cannot be computed: .*test\.jsonl\.gz"):
        cell.type_counts("test", own)


def test_an_archive_of_other_predictions_is_not_used(tmp_path, sample):
    older_cell(tmp_path, sample)
    remake(tmp_path)
    cell, by_type = older_cell(tmp_path, sample, missed=9)
    assert cell.type_counts("test") == by_type


def test_a_damaged_archive_is_named(tmp_path, sample):
    cell, _ = older_cell(tmp_path, sample)
    remake(tmp_path)
    [archive] = tmp_path.rglob(ARCHIVE_FILE)
    archive.write_bytes(archive.read_bytes()[:-40])
    with pytest.raises(DamagedCell, match=f"{ARCHIVE_FILE}: damaged"):
        cell.type_counts("test")


def test_the_archives_hold_the_counts_of_the_reference_cells():
    is_current = stored(RESULTS) == wanted(RESULTS)
    assert is_current, "run `python -m tests.results.archived_counts`"


def test_the_archived_counts_by_type_are_those_of_the_predictions(shared_data):
    for cell in read_cells(RESULTS):
        assert cell.type_counts("test") == cell.rescore_types(), cell.path


def test_the_installed_files_are_small_and_need_no_corpus(tmp_path, monkeypatch):
    assert sum(path.stat().st_size for path in installed_files()) <= MAX_INSTALLED_BYTES
    for path in installed_files():
        copy = tmp_path / path.relative_to(RESULTS)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)
    monkeypatch.delattr(reading, "_built_in_dataset")
    for cell, original in zip(read_cells(tmp_path), read_cells(RESULTS), strict=True):
        assert cell.record == original.record
        assert cell.counts()["test"].counts == original.counts()["test"].counts
        assert list(cell.type_counts("test")) == list(cell.record.scores["test"])
