"""`ece-bench table`, on synthetic results and synthetic reference results."""

import csv
import io
import subprocess
import sys
from statistics import fmean

import pytest

from ece_bench.errors import InputError
from ece_bench.report import build_table, paper, render_table, selection
from ece_bench.results.reading import read_cells
from tests.report.factory import PROFILE, write_imported, write_row

FIXED_EPOCHS = {**PROFILE, "training": {**PROFILE["training"], "epochs": 12, "patience": None}}
OWN = {"adapter": "own.py:Own"}


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    out = tmp_path_factory.mktemp("reference")
    old = {"config": {"profile": FIXED_EPOCHS}}
    for model, skill in (("dualcor", 0.5), ("plmee", 0.2), ("pair-first", 0.8), ("linear", 0.1)):
        write_row(out, model, 6, skill, **old)
    for model in ("dualcor", "dualcor-no-inter"):
        write_row(out, model, 3, experiment="ablation", **old)
    ensemble = {"experiment": "strong", "profile": "strong", "training": {"members": 5}}
    write_row(out, "pair-first", 3, 0.9, **ensemble)
    news = {"dataset": "news", "data": {"checksum": "1"}, "scorers": ["strict"]}
    write_row(out, "dualcor", 2, experiment="news", **news)
    return out


@pytest.fixture(autouse=True)
def _elsewhere(reference, tmp_path, monkeypatch):
    monkeypatch.setattr(selection, "reference_folder", lambda: reference)
    monkeypatch.chdir(tmp_path)


def records(rows, folder=None, **options):
    text = render_table(build_table(rows.split(","), folder, **options), "csv")
    return list(csv.DictReader(io.StringIO(text)))


def column(name, *arguments, **options):
    return [record.get(name, "") for record in records(*arguments, **options)]


def test_rows_have_the_chosen_order_labels_and_stored_scores(reference, tmp_path):
    write_row(tmp_path, "mine", 3, 0.9, config=OWN)
    found = records("plmee,mine=Ours = best,dualcor", tmp_path, metrics=["ECE", "eae.p"])
    assert [(r["model"], r["label"], r["seeds"]) for r in found] == [
        ("plmee", "PLMEE", "6"),
        ("mine", "Ours = best", "3"),
        ("dualcor", "DualCor", "6"),
    ]
    stored = [cell.record.scores["test"]["strict"] for cell in read_cells(tmp_path)]
    assert found[1]["ece f1"] == f"{fmean(s['ece']['f1'] for s in stored):.2f}"
    assert found[1]["eae p"] == f"{fmean(s['eae']['precision'] for s in stored):.2f}"
    assert "cet f1" not in found[1]


def test_the_default_folder_comes_before_the_reference_results(tmp_path, caplog):
    assert column("seeds", "dualcor") == ["6"]
    assert not caplog.messages
    write_row(tmp_path / "results", "dualcor", 2)
    assert column("seeds", "dualcor,reference/dualcor") == ["2", "6"]
    assert caplog.messages == [
        "dualcor is your own row. The reference results' is reference/dualcor."
    ]
    assert len(set(column("label", "dualcor,reference/dualcor"))) == 2


def test_reference_rows_default_to_table1_and_can_be_qualified(reference):
    for folder in (None, reference):
        rows = "dualcor,ablation/dualcor,dualcor-no-inter,pair-first,strong/pair-first"
        assert column("seeds", rows, folder) == ["6", "3", "3", "6", "3"]
    assert column("seeds", "dualcor", dataset="news") == ["2"]


def test_reference_rows_come_from_one_experiment_if_it_has_them_all(tmp_path):
    write_row(tmp_path, "mine", 1, config=OWN)
    assert column("seeds", "dualcor,dualcor-no-inter,mine", tmp_path) == ["3", "3", "1"]
    assert column("seeds", "dualcor,dualcor-no-inter,plmee") == ["6", "3", "6"]
    assert column("seeds", "dualcor,ablation/dualcor") == ["6", "3"]
    assert column("seeds", "pair-first,strong/pair-first") == ["6", "3"]


def test_reference_rows_follow_the_profile_of_the_users_rows(tmp_path):
    write_row(tmp_path, "mine", 1, profile="strong", config=OWN)
    write_row(tmp_path, "other", 2, config=OWN)
    assert column("seeds", "pair-first,plmee,mine", tmp_path) == ["3", "6", "1"]
    assert column("seeds", "pair-first,mine,other", tmp_path) == ["6", "1", "2"]


def test_a_users_namesakes_are_never_chosen_silently(tmp_path):
    write_row(tmp_path, "mine", 1)
    write_row(tmp_path, "mine", 2, profile="paper")
    with pytest.raises(InputError, match="table1/compact/mine; table1/paper/mine"):
        build_table(["mine"], tmp_path)
    assert column("seeds", "paper/mine,table1/compact/mine", tmp_path) == ["2", "1"]


def test_the_dataset_follows_the_users_rows(tmp_path):
    news = {"experiment": "news", "dataset": "news", "data": {"checksum": "1"}}
    write_row(tmp_path, "mine", 1, **news)
    assert column("dataset", "dualcor,mine", tmp_path) == ["news", "news"]
    with pytest.raises(InputError, match="no dataset in common"):
        build_table(["plmee", "mine"], tmp_path)
    with pytest.raises(InputError, match="published figures for ece-ccks, not news"):
        build_table(["mine"], tmp_path, published=True)
    write_row(tmp_path, "mine", 1)
    with pytest.raises(InputError, match="--dataset: ece-ccks, news"):
        build_table(["mine"], tmp_path)


def test_dev_only_cells_are_never_shown(tmp_path):
    write_row(tmp_path, "dualcor", 2, splits=["dev"])
    with pytest.raises(InputError, match=r"only dev scores.*reference/dualcor"):
        build_table(["dualcor"], tmp_path)
    write_row(tmp_path, "dualcor", [2])
    assert column("seeds", "dualcor", tmp_path) == ["1"]


def test_rows_of_different_data_are_refused(tmp_path):
    write_row(tmp_path, "other", 1, data={"checksum": "2"})
    write_row(tmp_path, "a", 1, data={"protocol": {"max_characters": 150}})
    write_row(tmp_path, "b", 1, data={"protocol": {"max_characters": None}})
    for rows in (["dualcor", "other"], ["dualcor", "a", "b"]):
        with pytest.raises(InputError, match="different versions of ece-ccks"):
            build_table(rows, tmp_path)
    with pytest.raises(InputError, match="another version"):
        build_table(["other"], tmp_path, published=True)


def test_marks_show_direction_and_the_note_names_each_test(tmp_path):
    write_row(tmp_path, "three", 3, 0.9, config=OWN)
    write_row(tmp_path, "one", 1, 0.9, config=OWN)
    rows = "plmee,dualcor,pair-first,three,one"
    found = records(rows, tmp_path)
    assert [r["ece f1 direction"] for r in found] == ["worse", "", "better", "better", ""]
    assert [r["ece f1 mark"][:8] for r in found] == ["wilcoxon", "", "wilcoxon", "bootstra", ""]
    for words in ("than DualCor", "unadjusted", "for three, bootstrap", "one cannot be marked"):
        assert words in found[0]["notes"]
    forced = column("ece f1 mark", rows, tmp_path, test="wilcoxon")
    assert list(map(bool, forced)) == [True, False, True, False, False]
    assert set(column("ece f1 mark", rows, tmp_path, test="bootstrap")) == {"", "bootstrap p<0.05"}
    for name in ("plmee", "PLMEE"):
        assert column("ece f1 direction", "dualcor,plmee", reference=name) == ["better", ""]


def test_published_rows_are_labelled_and_bring_their_scorer(tmp_path):
    theirs, ours, _ = records("dualcor,linear", published=True)
    assert (theirs["label"], theirs["scorer"]) == ("DualCor (published)", "released")
    assert float(theirs["ece f1"]) == paper.MAIN.rows["dualcor"]["ece"]["f1"]
    assert ours["eae f1"] == column("eae f1", "dualcor", scorer="released")[0]
    assert len(records("linear", published=True)) == len(paper.MAIN.rows) + 1
    assert column("encoder", "published/dualcor-macbert,linear") == ["MacBERT, fine-tuned", "none"]

    assert column("scorer", "dualcor", published=True, scorer="strict") == ["released", "strict"]
    mixed = render_table(build_table(["dualcor"], published=True, scorer="strict"))
    assert all(words in mixed for words in ("released scorer", "strict scorer", "not comparable"))


def test_each_row_says_how_it_was_made(tmp_path):
    tuned = {**PROFILE, "name": "paper", "encoder": {**PROFILE["encoder"], "kind": "finetuned"}}
    write_row(tmp_path, "tuned", 1, profile="paper", config={**OWN, "profile": tuned})
    write_row(tmp_path, "mine", 1, config=OWN)
    write_row(tmp_path, "loop", 1, config=OWN, training={"precision": None})
    write_imported(tmp_path, "plmee", 2, description="The authors' code")
    found = records("dualcor,tuned,loop,plmee,linear", tmp_path)
    encoders = ["BERT-base, frozen", "BERT-base, fine-tuned", "unknown", "unknown", "none"]
    assert [r["encoder"] for r in found] == encoders
    assert found[3]["label"] == "plmee" and "plmee: The authors' code." in found[0]["notes"]
    assert (
        "Training differs: compact with 12 fixed epochs for DualCor; "
        "compact with early stopping for mine."
    ) in build_table(["dualcor", "mine"], tmp_path).notes
    assert "Training differs" not in render_table(build_table(["dualcor", "plmee"]))


def test_a_built_in_model_with_other_settings_says_so(tmp_path, cli):
    options = "--models", "dualcor", "--set", "training.epochs=1", "--set", "training.min_steps=1"
    cli("run", "demo", *options, "--set", "fusion=addition", "--set", "intra=true")
    assert "DualCor was run with fusion=addition." in build_table(["dualcor"]).notes


def test_a_table_names_the_earlier_release_that_trained_it(tmp_path):
    older = {"config": {"profile": FIXED_EPOCHS}, "versions": {"ece-bench": "0.1.0"}}
    write_row(tmp_path, "casece", 2, **older)
    note = "Trained by ECE-Bench 0.1.0, with 12 fixed epochs."
    assert note in build_table(["casece"], tmp_path).notes
    assert note not in build_table(["plmee"], tmp_path).notes


def test_a_model_with_its_own_loop_is_not_said_to_have_the_profiles_training(tmp_path):
    own_loop = {"precision": None}
    write_row(tmp_path, "loop", 1, config=OWN, training=own_loop)
    uncut = {**OWN, "profile": {**PROFILE, "first_segment": False}}
    write_row(tmp_path, "uncut", 1, config=uncut, training=own_loop)
    for row, own in (("loop", ""), ("uncut", " with first_segment False")):
        assert build_table([row, "dualcor"], tmp_path).notes[-1] == (
            f"Training differs: its own procedure{own} for {row}; the compact profile for DualCor."
        )


def test_by_subset(reference):
    theirs, ours = records("plmee", by="subset", published=True)
    assert float(theirs["multi ece f1"]) == paper.SUBSETS.rows["plmee"]["multi"]["f1"]
    unpublished, _ = records("plmee", by="subset", published=True, metrics=["eae"])
    assert unpublished["multi eae f1"] == "n/a" and "published none" in unpublished["notes"]
    by_seed = []
    for cell in read_cells(reference / "table1/compact/plmee"):
        multi = cell.counts()["test"].counts["released"][::8]
        tp, fp, fn = map(sum, zip(*(text[6:] for text in multi), strict=True))
        by_seed.append(200 * tp / (2 * tp + fp + fn))
    assert ours["multi ece f1"] == f"{fmean(by_seed):.2f}"


def test_by_type(tmp_path):
    for model, hits in (("dualcor", 8), ("plmee", 2)):
        types = {"rare": [1, 0, 1] * 5, "供给减少": [hits, 10 - hits, 10 - hits] * 5}
        write_row(tmp_path, model, 1, by_type={"strict": types | {"invented": [0, 1, 0] * 5}})
        write_row(tmp_path, model, range(1, 6), by_type={"strict": types})
    write_row(tmp_path, "old", 1, older=True)
    assert column("old ece f1", "old,plmee", tmp_path, by="type") == ["unknown"] * 2
    keys = ("event type", "pairs", "dualcor ece f1", "plmee ece f1", "plmee ece f1 direction")
    assert [
        [r[key] for key in keys] for r in records("dualcor,plmee=a&b", tmp_path, by="type")
    ] == [
        ["Supply decrease", "10", "80.00", "20.00", "worse"],
        ["rare", "2", "66.67", "66.67", ""],
    ]
    assert r"{a\&b}" in render_table(build_table(["plmee=a&b"], tmp_path, by="type"), "latex")


def test_the_command_splits_rows_and_keeps_labels_as_text(cli):
    rows = r"dualcor==1+1,plmee=A (b, c),linear=x\, y"
    done = cli("table", "--rows", rows, "--rows", "pair-first", "--format", "csv")
    labels = [record["label"] for record in csv.DictReader(io.StringIO(done.stdout))]
    assert labels == ["'=1+1", "A (b, c)", "x, y", "PairFirst"]
    assert cli("table", "--format", "bibtex").stdout.startswith("@inproceedings")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "at least one row"),
        ("absent --rows dualcor", "no such folder"),
        ("--rows dualcore", "Did you mean 'dualcor'"),
        ("--rows dualcor,table1/dualcor", "same row"),
        ("--rows dualcor,published/linear", "published row"),
        ("--rows plmee --dataset news", "no results on news"),
        ("--rows plmee --dataset nowhere", "Unknown dataset"),
        ("--rows plmee --reference dualcor", "one of the rows"),
        ("--rows plmee --metrics f2", "Unknown metric"),
        ("--rows plmee --scorer lax", "Unknown scorer"),
        ("--rows plmee --test t", "Unknown test"),
        ("--rows plmee --by role", "Unknown breakdown"),
        ("--rows plmee --by type --published", "no scores by type"),
        ("--rows plmee --by type --test bootstrap", "not stored by type"),
        ("--rows plmee --format html", "Unknown format"),
        ("--rows plmee --layout tall", "Unknown layout"),
        ("--rows plmee --name a}b", "only letters"),
    ],
)
def test_bad_options_exit_2(cli, options, cause):
    done = cli("table", *options.split())
    assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr


@pytest.mark.parametrize("format", ["markdown", "latex", "csv"])
def test_the_installed_reference_results_need_no_heavy_library(format):
    script = (
        "import sys; sys.modules.update(dict.fromkeys(['torch', 'matplotlib', 'pandas', 'scipy']));"
        "from ece_bench.cli.app import main; main()"
    )
    options = ["--rows", "casece,dualcor,strong/pair-first", "--published", "--format", format]
    assert b"CasECE" in subprocess.check_output([sys.executable, "-c", script, "table", *options])
