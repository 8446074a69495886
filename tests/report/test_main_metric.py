"""`pair` and `partial` in reports, the main metric, and the table of all corpora."""

import csv
import io
from statistics import fmean

import pytest

from ece_bench.report import build_report, build_table, compare, render_table, summary_table
from ece_bench.report.figures import plots
from ece_bench.report.leaderboard import find_boards
from ece_bench.report.model_row import ModelRow
from ece_bench.report.names import built_in_models, model_name
from ece_bench.report.tables.leaderboard import leaderboard_table
from ece_bench.results.reading import read_cells
from ece_bench.results.record import GridPoint
from tests.report.factory import PROFILE, on_corpus, write_row
from tests.report.test_tables import line, stored_f1, tables

SCITE = on_corpus("scite", "pair")


@pytest.fixture(scope="module")
def scite(tmp_path_factory):
    """DualCor is the better on ECE, and CasECE on `pair`."""
    out = tmp_path_factory.mktemp("scite")
    write_row(out, "dualcor", 3, 0.8, pair_skill=0.2, **SCITE)
    write_row(out, "casece", 3, 0.4, pair_skill=0.7, **SCITE)
    return out


def test_the_main_metric_leads_every_table_and_figure(scite):
    found, casece = tables(scite), scite / "scite/compact/casece"
    f1 = f"{fmean(stored_f1(casece, metric='pair')):.2f}"
    main = line(found["scite-compact-main"], "casece")
    assert list(main)[2:5] == ["Pair P", "Pair R", "Pair F1"]
    assert main["Pair F1"].text == f1 and main["Pair F1"].mark.better
    assert not main["ECE F1"].mark.better
    assert line(found["scite-compact-subsets"], "casece")["Overall F1"].text == f1
    assert line(found["scite-compact-significance"], "casece")["Metric"].text == "Pair"
    assert list(line(found["scite-compact-overlap"], "casece"))[2] == "Unshared Pair"
    intervals, *others = plots(build_report(scite)[0])
    assert all(plot.title.startswith("Pair F1") for plot in (intervals, *others[:2]))
    assert f">{float(f1):.1f}<" in intervals.render("svg").decode()
    assert build_table(["casece"], scite).columns[1].label == "Pair F1"
    assert build_table(["casece"], scite, by="subset").columns[1].label == "Pair F1"
    assert list(compare(casece, casece).differences) == ["pair", "partial", "eae", "cet", "ece"]
    summary = summary_table(read_cells(scite))
    assert summary.index("Pair F1") < summary.index("ECE F1")


def test_ece_ccks_keeps_the_papers_metrics_and_has_a_table_of_pairs(tmp_path):
    row = write_row(tmp_path, "dualcor", 2)[0].parent
    found = tables(tmp_path, scorer="released")
    assert {c.upper_label for c in found["table1-compact-main"].columns} == {
        "",
        "EAE",
        "CET",
        "ECE",
    }
    pairs = found["table1-compact-pairs"]
    f1 = f"{fmean(stored_f1(row, metric='partial')):.2f}"
    assert line(pairs, "dualcor")["Partial F1"].text == f1
    assert "Pair and Partial are always under the strict scorer." in pairs.notes
    assert list(compare(row, row, scorer="released").differences) == ["eae", "cet", "ece"]


def test_pairs_stand_beside_published_figures():
    table = build_table(["reference/dualcor"], metrics=["ece", "pair"], published=True)
    theirs, ours = csv.DictReader(io.StringIO(render_table(table, "csv")))
    strict = build_table(["reference/dualcor"], metrics=["pair"]).sections[0].rows[0][-1].text
    assert (theirs["pair f1"], ours["pair f1"], ours["scorer"]) == ("n/a", strict, "released")


def test_what_an_older_row_lacks_is_unknown_and_never_zero(tmp_path):
    options = on_corpus("news", "ece")
    write_row(tmp_path, "dualcor", 6, **options)
    write_row(tmp_path, "plmee", 5, 0.1, **options)
    write_row(tmp_path, "plmee", [5], 0.1, older=True, **options)
    found = tables(tmp_path)
    plmee = line(found["news-compact-main"], "plmee")
    assert plmee["Pair F1"].text + plmee["Pair F1"].suffix == "unknown" and plmee["ECE F1"].mark
    assert "Unknown for PLMEE" in " ".join(found["news-compact-main"].notes)
    assert (
        line(found["news-compact-significance-pairs"], "plmee", "Pair")["F1 gap"].text == "unknown"
    )
    errors = found["news-compact-errors"]
    assert line(errors, "plmee")["Wrong link % of all"].text == "unknown"
    assert line(errors, "dualcor")["Wrong link % of all"].text == "5.0"


@pytest.mark.parametrize("experiment", ["ablation", "mine"])
def test_a_model_without_dev_scores(tmp_path, experiment):
    no_dev = {"experiment": experiment, "splits": ["test"], "training": {"curve": []}}
    for shots in (0, 5):
        config = {"adapter": "llm"}
        point = GridPoint(model="llm", values={"shots": shots})
        write_row(tmp_path, point.row_name, 1, grid=point, config=config, **no_dev)
    assert {table.metadata.get("split") for table in tables(tmp_path).values()} == {"test", None}
    table = build_table(["llm (shots=5)"], tmp_path)
    assert table.sections[0].rows[0][0].text == "LLM (shots=5)"

    point = GridPoint(model="dualcor", values={"rate": 1})
    write_row(tmp_path, point.row_name, 1, experiment=experiment, grid=point)
    assert (
        "LLM (shots=0), LLM (shots=5)." in tables(tmp_path)[f"{experiment}-compact-grid"].notes[-1]
    )


def test_compare_says_how_the_profiles_differ(tmp_path, cli):
    longer = {**PROFILE, "training": {**PROFILE["training"], "epochs": 99}}
    a = write_row(tmp_path, "dualcor", 1)[0]
    b = write_row(tmp_path, "plmee", 1, config={"profile": longer})[0]
    epochs = PROFILE["training"]["epochs"]
    assert f"training.epochs is {epochs} for A and 99 for B" in cli("compare", a, b).stdout
    assert compare(a, b).as_dict()["profile_differences"] == {"training.epochs": (epochs, 99)}
    assert "profiles differ" not in cli("compare", a, a).stdout


def test_all_corpora_in_one_table(tmp_path):
    skills = dict(zip(built_in_models(), (0.1, 0.3, 0.5, 0.7, 0.9), strict=False))
    for model, skill in skills.items():
        write_row(tmp_path, model, 1, skill)
        write_row(tmp_path, model, 1, 1 - skill, pair_skill=skill, **SCITE)
        write_row(tmp_path, model, 1, 1 - skill, **on_corpus("phee", "ece"))
    write_row(tmp_path, "dualcor-no-inter", 1, experiment="ablation")
    write_row(tmp_path, "seq2seq", 1, pair_skill=0.99, **SCITE)
    table = tables(tmp_path)["corpora"]
    headings = ["Model", "ECE-CCKS ECE F1", "SCITE Pair F1", "PHEE ECE F1"]
    assert [column.heading for column in table.columns] == headings
    (_, scores), (_, correlations) = table.body()
    assert [row[0].fields["model"] for row in scores] == [*reversed(skills), "seq2seq"]
    assert [entry.remark or entry.text for entry in scores[0][1:]] == ["#1", "#2", "#5"]
    assert [entry.remark or entry.text for entry in scores[-1][1:]] == ["not run", "#1", "not run"]
    # Of the 120 orders of five models, two agree or disagree wholly.
    assert [entry.text + entry.suffix for entry in correlations[0][2:]] == [
        "1.00 (n = 5, p = 0.017)",
        "-1.00 (n = 5, p = 0.017)",
    ]
    carries, does_not = table.notes[0].split(" That is not shown ")
    assert carries.endswith("between ECE-CCKS and SCITE.")
    assert does_not == "between ECE-CCKS and PHEE; SCITE and PHEE."
    assert not [note for note in table.notes if "Training differs" in note]


def test_the_table_of_all_corpora_says_where_training_differs(tmp_path):
    fixed = {**PROFILE["training"], "epochs": 12, "patience": None}
    for model in ("dualcor", "casece"):
        write_row(tmp_path, model, 1)
        write_row(tmp_path, model, 1, config={"profile": {**PROFILE, "training": fixed}}, **SCITE)
        whole_texts = {"profile": {**PROFILE, "first_segment": False}}
        write_row(tmp_path, model, 1, config=whole_texts, **on_corpus("phee", "ece"))
    assert tables(tmp_path)["corpora"].notes[-1] == (
        "Training differs between corpora: compact with early stopping on ECE-CCKS, PHEE; "
        "compact with 12 fixed epochs on SCITE."
    )


def test_a_leaderboard_names_the_rows_that_another_metric_selected(tmp_path):
    write_row(tmp_path, "casece", 2, **on_corpus("scite", "ece") | {"experiment": "old"})
    write_row(tmp_path, "dualcor", 2, **SCITE)
    (board,) = find_boards(c.analysis for c in build_report(tmp_path) if c.analysis)
    note = "Selected on dev by ECE F1, and not by Pair F1: CasECE."
    assert note in leaderboard_table(board, "pair").notes


def test_a_model_may_name_its_own_encoder(tmp_path):
    (cell,) = read_cells(write_row(tmp_path, "seq2seq", 1)[0])
    own = {"base_model": "google/flan-t5-small, fine-tuned"}
    cell.record.training = cell.record.training.model_copy(update=own)
    assert ModelRow("seq2seq", (cell,)).encoder == "Flan-T5-small, fine-tuned"


def test_every_built_in_model_has_a_colour_of_its_own():
    colours = [model_name(name).colour for name in built_in_models()]
    assert all(colours) and len(set(colours)) == len(colours)
    assert model_name("trigger-link").label == "TriggerLink"
