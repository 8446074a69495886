import gzip
import json
from dataclasses import replace
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ece_bench.adapter import FitSummary
from ece_bench.data import Dataset, load_dataset, read_predictions, to_record, write_dataset
from ece_bench.errors import InputError
from ece_bench.metrics import score_file
from ece_bench.report import build_table
from ece_bench.results.identity import row_differences
from ece_bench.results.reading import read_cells
from ece_bench.results.record import IMPORTED, PREDICTIONS_FILE
from ece_bench.results.reference import MARKER_FILE
from ece_bench.runner import importing
from ece_bench.runner.importing import import_predictions
from ece_bench.schema import CausalPair, Event

SCORERS = ("strict", "released")


@cache
def sample():
    return load_dataset("sample")


def write(path, examples):
    lines = (json.dumps(to_record(e.id, e.pairs, e.text)) + "\n" for e in examples)
    path.write_text("".join(lines))
    return path


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path: path.read_bytes() for path in found}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """A folder with the sample, under both scorers."""
    folder = tmp_path_factory.mktemp("data") / "corpus"
    write_dataset(replace(sample(), scorers=SCORERS), folder)
    return folder


@pytest.fixture
def seeds(tmp_path):
    """Three files: the first is perfect, and each of the others misses more texts."""
    return [
        write(
            tmp_path / f"run-{n}.jsonl",
            [replace(e, pairs=()) if i < 5 * n else e for i, e in enumerate(sample().test)],
        )
        for n in range(3)
    ]


@pytest.fixture
def run(cli, tmp_path):
    def run(*arguments):
        return cli(
            "import", "--name", "mine", "--dataset", "sample", "--out", tmp_path / "out", *arguments
        )

    return run


def test_files_become_the_seeds_of_one_row(run, seeds, tmp_path):
    result = run(*seeds, "--description", "RoBERTa")
    assert result.returncode == 0 and "100.00" in result.stdout and "Synthetic" in result.stdout
    cells = read_cells(tmp_path / "out")
    row = tmp_path / "out" / IMPORTED / IMPORTED / "mine"
    assert [cell.path for cell in cells] == [row / f"seed-{n}" for n in range(3)]
    for seed, (cell, file) in enumerate(zip(cells, seeds, strict=True)):
        record = cell.record
        cell.check_files()
        assert record.experiment == record.profile == record.config.adapter == IMPORTED
        assert (record.model, record.description, record.seed) == ("mine", "RoBERTa", seed)
        assert (record.config.profile, record.timings, record.hardware) == ({}, None, {})
        assert record.training == FitSummary()
        assert list(record.scores) == list(cell.counts()) == ["test"]
        assert record.scores["test"]["strict"] == score_file(file, "sample").overall()
        assert not row_differences(cells[0].record, record)


@settings(max_examples=10)
@given(st.randoms(use_true_random=True))
def test_scores_are_those_of_score_in_any_order(tmp_path_factory, corpus, random):
    def mixed(event, arguments):
        return Event(event.type, tuple(random.choices(arguments, k=random.randrange(4))))

    def noisy(example):
        found = [a for pair in example.pairs for event in pair.events for a in event.arguments]
        chosen = random.choices(example.pairs, k=random.randrange(4)) if found else []
        pairs = [
            CausalPair(mixed(p.cause, found), mixed(p.effect, found), random.random())
            for p in chosen
        ]
        return replace(example, pairs=tuple(pairs))

    folder = tmp_path_factory.mktemp("import")
    examples = random.sample(sample().test, len(sample().test))
    file = write(folder / "noisy.jsonl", map(noisy, examples))
    [cell] = import_predictions(file, "noisy", out=folder, dataset=corpus)
    for scorer in SCORERS:
        for path in (file, cell.path / PREDICTIONS_FILE):
            scores = score_file(path, corpus, scorer=scorer)
            assert cell.record.scores["test"][scorer] == scores.overall()
            assert cell.type_counts("test")[scorer] == scores.type_counts()


def test_the_ccks_format_is_stored_as_native(tmp_path):
    pair = {"reason_type": "甲", "reason_product": "铁,铜", "result_type": "乙"}
    file = tmp_path / "ccks.json"
    file.write_text(json.dumps([{"text_id": e.id, "result": [pair]} for e in sample().test]))
    [cell] = import_predictions([file], "ccks", out=tmp_path, dataset=sample())
    assert read_predictions(cell.path / PREDICTIONS_FILE) == read_predictions(file)


def test_nothing_stored_holds_a_text_or_a_path(seeds, corpus, tmp_path):
    import_predictions(seeds, "mine", out=tmp_path / "out", dataset=corpus)
    for path, data in files_in(tmp_path / "out").items():
        content = (gzip.decompress(data) if path.suffix == ".gz" else data).decode()
        private = [str(tmp_path.parent), "run-0", *(example.text for example in sample().test)]
        assert not [item for item in private if item in content]


BAD_FILES = {
    "No such file": lambda path: None,
    "the file is empty": lambda path: path.write_text(""),
    "line 1": lambda path: path.write_text('{"id": "1", "pairs": [{"cause": 3}]}\n'),
    "No prediction for": lambda path: write(path, sample().test[1:]),
    "is repeated": lambda path: write(path, sample().test * 2),
    "for the dev split": lambda path: write(path, sample().dev),
}


@pytest.mark.parametrize("message", BAD_FILES)
def test_a_bad_file_is_named_and_nothing_is_stored(run, seeds, tmp_path, message):
    BAD_FILES[message](bad := tmp_path / "bad.jsonl")
    result = run(seeds[0], bad, seeds[1])
    assert result.returncode == 2 and message in result.stderr and str(bad) in result.stderr
    assert not (tmp_path / "out").exists()


def test_dev_is_told_from_test_when_they_share_ids(tmp_path):
    def numbered(examples):
        return [replace(example, id=str(n)) for n, example in enumerate(examples[:20])]

    splits = {split: numbered(sample().split(split)) for split in ("train", "dev", "test")}
    data = Dataset.of("numbered", splits, labels=sample().labels, language="zh")
    with pytest.raises(InputError, match="for the dev split of numbered"):
        import_predictions(write(tmp_path / "a", data.dev), "a", out=tmp_path, dataset=data)
    silent = write(tmp_path / "b", [replace(example, pairs=()) for example in data.test])
    files = [silent, write(tmp_path / "c", data.test)]
    assert len(import_predictions(files, "b", out=tmp_path, dataset=data)) == 2


def test_a_repeated_file_is_refused_and_an_equal_one_is_pointed_out(run, seeds, tmp_path):
    (link := tmp_path / "link").symlink_to(seeds[0])
    for again in (seeds[0], link):
        assert "given twice" in run(*seeds, again).stderr
    result = run(seeds[0], write(tmp_path / "copy", sample().test))
    assert result.returncode == 0 and "the same predictions" in result.stderr


def test_a_row_is_replaced_only_on_request_and_then_whole(run, seeds, tmp_path, monkeypatch):
    run(*seeds)
    before = files_in(tmp_path / "out")
    assert "--replace" in run(seeds[2]).stderr

    def full_disk(path, data, real=importing.write_gzip):
        if path.parent.name == "seed-1":
            raise OSError("No space left on device")
        real(path, data)

    with monkeypatch.context() as patch:
        patch.setattr(importing, "write_gzip", full_disk)
        assert run(*seeds[1:], "--replace").returncode == 2
    assert files_in(tmp_path / "out") == before

    assert run(seeds[2], "--replace").returncode == 0
    [cell] = read_cells(tmp_path / "out")
    assert cell.record.scores["test"]["strict"] == score_file(seeds[2], "sample").overall()


def test_the_reference_results_are_never_written(seeds, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "results").mkdir()
    (tmp_path / "results" / MARKER_FILE).touch()
    for out in ("results", "results/inside"):
        with pytest.raises(InputError, match="reference results"):
            import_predictions(seeds, "mine", out=out, dataset="sample", replace=True)
    assert import_predictions(seeds, "mine", dataset="sample")[0].path.parts[0] == "my-results"
    assert [path.name for path in (tmp_path / "results").iterdir()] == [MARKER_FILE]


def test_any_name_is_one_folder_and_each_dataset_has_its_own(seeds, corpus, tmp_path):
    out = tmp_path / "out"
    for dataset, folder in (("sample", IMPORTED), (corpus, f"{IMPORTED}@corpus")):
        [cell] = import_predictions(seeds[0], "../我的 model", out=out, dataset=dataset)
        assert cell.path.parents[2] == out / folder and cell.record.model == "../我的 model"


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"files": []}, "no prediction file"), ({"name": " "}, "name"), ({"out": __file__}, "folder")],
)
def test_bad_arguments_are_refused(seeds, tmp_path, changes, message):
    arguments = {"files": seeds, "name": "mine", "out": tmp_path, "dataset": "sample"}
    with pytest.raises(InputError, match=message):
        import_predictions(**arguments | changes)


def test_a_table_shows_the_encoder_that_was_given(seeds, tmp_path):
    out = tmp_path / "out"
    import_predictions(seeds, "told", out=out, dataset=sample(), encoder="XLM-R, fine-tuned")
    import_predictions(seeds, "untold", out=out, dataset=sample())
    rows = build_table("told,untold", out).sections[0].rows
    assert [row[1].text for row in rows] == ["XLM-R, fine-tuned", "unknown"]
