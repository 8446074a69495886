"""`ece-bench submission`, and the submissions that are committed."""

import json
import shutil

import pytest

from ece_bench.data import load_dataset, to_record
from ece_bench.errors import InputError
from ece_bench.metrics import score_file
from ece_bench.report import build_table, render_table
from ece_bench.results.reading import read_cells
from ece_bench.results.record import RUN_FILE, Declaration
from ece_bench.runner.submission import read_submission
from tests.results.archived_counts import RESULTS
from tests.results.submitted_rows import SUBMISSIONS, contents, entries, outdated

DECLARATION = """\
method: Made up
encoder: none
extra_data: 1,000 made-up sentences
link: https://example.org/made-up
"""


def write_predictions(path, examples, missed=0, texts=False):
    records = (
        to_record(e.id, e.pairs if n >= missed else (), *[e.text] * texts)
        for n, e in enumerate(examples)
    )
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


@pytest.fixture(scope="module")
def sample():
    return load_dataset("sample")


@pytest.fixture
def entry(tmp_path, sample):
    folder = tmp_path / "submissions" / "made-up"
    (folder / "sample").mkdir(parents=True)
    (folder / "submission.yaml").write_text(DECLARATION)
    (folder / "sample" / ".DS_Store").write_text("")
    for seed in (9, 10):
        write_predictions(folder / "sample" / f"seed-{seed}.jsonl", sample.test, missed=seed)
    return folder


def test_every_committed_submission_is_well_formed_and_has_its_rows():
    files = {name: found for name, _, found in map(read_submission, entries(SUBMISSIONS))}
    assert not any("sample" in corpora for corpora in files.values())
    places = {
        f"submitted@{corpus}/imported/{name}/seed-{seed}"
        for name, corpora in files.items()
        for corpus, found in corpora.items()
        for seed in range(len(found))
    }
    assert set(contents(RESULTS)) == places, "run `make tables`"


def test_every_committed_score_is_what_its_predictions_give(shared_data):
    assert not outdated(SUBMISSIONS, RESULTS), "run `make tables`"


def test_that_check_finds_a_missing_an_edited_and_an_orphaned_row(entry, tmp_path):
    (results := tmp_path / "results").mkdir()
    assert len(outdated(entry.parent, results, remake=True)) == 2
    assert not outdated(entry.parent, results)
    run = results / "submitted@sample/imported/made-up/seed-1" / RUN_FILE
    record = json.loads(run.read_bytes())
    record["scores"]["test"]["strict"]["pair"]["f1"] = 99.0
    run.write_text(json.dumps(record))
    assert outdated(entry.parent, results) == ["submitted@sample/imported/made-up/seed-1"]
    shutil.rmtree(entry)
    assert len(outdated(entry.parent, results, remake=True)) == 2
    assert not list(results.iterdir())


def test_the_command_recomputes_the_scores_and_marks_the_row(cli, entry, tmp_path, monkeypatch):
    monkeypatch.chdir(entry)
    before = sorted(tmp_path.rglob("*"))
    checked = cli("submission", ".")
    assert checked.returncode == 0 and "Made up (submitted)" in checked.stdout
    assert sorted(tmp_path.rglob("*")) == before

    out = tmp_path / "mine"
    assert cli("submission", entry, "--out", out).returncode == 0
    for cell, seed in zip(read_cells(out), (9, 10), strict=True):
        scores = score_file(entry / "sample" / f"seed-{seed}.jsonl", "sample")
        assert cell.record.scores["test"]["strict"] == scores.overall()
    table = render_table(build_table("made-up", out))
    assert "not run by us" in table and "1,000 made-up sentences" in table

    assert "--replace" in cli("submission", entry, "--out", out).stderr
    (entry / "sample" / "seed-10.jsonl").unlink()
    assert cli("submission", entry, "--out", out, "--replace").returncode == 0
    assert len(read_cells(out)) == 1
    (out / "REFERENCE.md").touch()
    assert "reference results" in cli("submission", entry, "--out", out, "--replace").stderr


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("encoder: none\n", "", "encoder: Field required"),
        ("encoder", "encodr", "line 2: Unknown key 'encodr'. Did you mean 'encoder'"),
        ("encoder: none", "f1: 99", "Unknown key 'f1'"),
        ("Made up", "''", "line 1: method"),
        ("https://example.org", "javascript:x", "line 4: link"),
    ],
)
def test_a_bad_declaration_is_named(entry, old, new, cause):
    (entry / "submission.yaml").write_text(DECLARATION.replace(old, new))
    with pytest.raises(InputError, match=cause):
        read_submission(entry)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda e, d: (e / "submission.yaml").unlink(), "declares its method"),
        (lambda e, d: (e / "sample").rename(e / "sampel"), "Did you mean 'sample'"),
        (lambda e, d: shutil.rmtree(e / "sample"), "a folder of its name"),
        (lambda e, d: write_predictions(e / "test.jsonl", d.test), "a folder of its name"),
        (lambda e, d: (e / "scite").mkdir(), "holds no prediction file"),
        (lambda e, d: write_predictions(e / "sample/x.jsonl", d.test[1:]), "No prediction for"),
        (lambda e, d: write_predictions(e / "sample/x.jsonl", d.dev), "for the dev split"),
        (lambda e, d: write_predictions(e / "sample/x.jsonl", d.test, 0, True), "corpus's texts"),
        (lambda e, d: (e / "sample/x.jsonl").write_text("{"), "x.jsonl"),
    ],
)
def test_a_bad_folder_exits_2_and_stores_nothing(cli, entry, sample, tmp_path, spoil, cause):
    spoil(entry, sample)
    done = cli("submission", entry, "--out", tmp_path / "mine")
    assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr
    assert not (tmp_path / "mine").exists()


@pytest.mark.parametrize("name", ["dualcor", "My Method"])
def test_a_name_is_plain_and_not_a_built_in_models(entry, name):
    with pytest.raises(InputError, match="Rename the folder"):
        read_submission(entry.rename(entry.with_name(name)))


@pytest.mark.parametrize(
    ("declared", "has_any"), [("none", False), ("None.", False), ("N/A", False), ("Notes", True)]
)
def test_the_usual_ways_to_declare_no_extra_data(declared, has_any):
    declaration = Declaration(method="M", encoder="E", extra_data=declared, link="https://x.test")
    assert declaration.has_extra_data == has_any
