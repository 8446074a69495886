import json
import shutil
from statistics import fmean, stdev

import pytest

from ece_bench.config.loading import load_profile
from ece_bench.errors import InputError
from ece_bench.report import build_report, paper, summary_table
from ece_bench.report.names import model_name
from ece_bench.results.reading import read_cells
from tests.report.factory import PROFILE, write_cell, write_row


def tables(folder, **options):
    return {t.name: t for chapter in build_report(folder, **options) for t in chapter.tables}


def plain(entry):
    return entry.fields.get("model", entry.text)


def line(table, *start):
    """The first row that starts with these texts, by heading. A model has its plain name."""
    rows = (row for _, body in table.body() for row in body)
    row = next(r for r in rows if tuple(map(plain, r[: len(start)])) == start)
    return {column.heading: entry for column, entry in zip(table.columns, row, strict=True)}


def stored_f1(folder, split="test", scorer="strict", metric="ece"):
    return [cell.record.scores[split][scorer][metric]["f1"] for cell in read_cells(folder)]


@pytest.fixture(scope="module")
def partial(tmp_path_factory):
    out = tmp_path_factory.mktemp("results")
    write_row(out, "dualcor", 6, 0.6)
    write_row(out, "plmee", 6, 0.3)
    write_row(out, "casece", [3, 4, 5, 9], 0.3)
    write_row(out, "pair-first", 6, 0.85, training={"members": 5})
    write_row(out, "mine", [7], 0.2)
    return out


@pytest.fixture(scope="module")
def report(partial):
    return tables(partial)


def test_main_table_has_mean_deviation_and_seed_count(partial, report):
    f1 = stored_f1(partial / "table1/compact/casece")
    row = line(report["table1-compact-main"], "casece", "4")
    assert (row["ECE F1"].text, row["ECE F1"].deviation) == (f"{fmean(f1):.2f}", f"{stdev(f1):.2f}")
    assert line(report["table1-compact-main"], "dmbert", "0")["EAE P"].text == "not run"
    assert line(report["coverage"], "Table 5: Encoders")["Here"].text == "not run"


def test_own_models_stand_apart_and_the_best_are_bold(report):
    table = report["table1-compact-main"]
    (_, papers), (_, others) = table.body()
    own = "PairFirst (ensemble of 5)"
    assert [row[0].text for row in papers] == [
        model_name(name).label for name in paper.main_models()
    ]
    assert [row[0].text for row in others] == ["Linear", "mine", own, "TriggerLink"]
    assert [row[0].text for row in papers + others if row[-1].bold] == ["DualCor", own]
    marks = {row[0].text: row[-1].mark for row in papers + others if row[-1].mark}
    assert {label: (mark.better, mark.test) for label, mark in marks.items()} == {
        "PLMEE": (False, "wilcoxon"),
        "CasECE": (False, "bootstrap"),
        own: (True, "wilcoxon"),
    }
    assert "unadjusted" in " ".join(table.notes)


def test_significance_pairs_common_seeds_and_adjusts_within_families(report):
    table = report["table1-compact-significance"]
    plmee, casece, mine = (line(table, name, "ECE") for name in ("plmee", "casece", "mine"))
    assert (plmee["Wilcoxon p"].text, plmee["Wilcoxon p"].remark) == ("0.0312", "")
    assert (plmee["Wilcoxon Holm"].text, plmee["Wilcoxon Holm"].remark) == (
        "0.0625",
        "needs 7 seeds",
    )
    assert (plmee["Bootstrap p"].text, plmee["Bootstrap Holm"].text) == ("0.0002", "0.0004")
    assert (casece["Seeds common"].text, casece["Wilcoxon p"].remark) == ("3", "needs 6 seeds")
    assert (mine["Wilcoxon p"].text, mine["Bootstrap p"].text) == ("n/a", "n/a")


def test_subsets_are_micro_averaged_over_their_texts(partial, report):
    stored = read_cells(partial / "table1/compact/mine")[0].counts()["test"]
    for table, heading, step in (("subsets", "Multi F1", 8), ("overlap", "Shared ECE", 5)):
        tp, fp, fn = map(sum, zip(*(t[6:] for t in stored.counts["strict"][::step]), strict=True))
        shown = line(report[f"table1-compact-{table}"], "mine")[heading].text
        assert shown == f"{200 * tp / (2 * tp + fp + fn):.2f}"


def test_errors_and_confusions(report):
    errors = line(report["table1-compact-errors"], "plmee")
    assert errors["Failing % of all"].text == "25.0"
    assert errors["Redundant arguments % of all"].text == "12.5"
    assert errors["Redundant arguments % of failing"].text == "50.0"
    worst = line(report["table1-compact-confusions"], "plmee")
    assert [e.text for e in worst.values()][2:] == ["Supply decrease", "Price rise", "5.5"]


def test_published_figures_stand_beside_the_released_scorer(partial, report):
    table = report["table1-compact-published"]
    (released,) = stored_f1(partial / "table1/compact/mine", scorer="released", metric="eae")
    assert line(table, "mine")["EAE ours"].text == f"{released:.2f}"
    assert line(report["table1-compact-scorers"], "mine")["EAE released"].text == f"{released:.2f}"
    assert line(report["table1-compact-main"], "mine")["EAE F1"].text != f"{released:.2f}"
    assert line(table, "dualcor")["ECE published"].text == "46.63"
    assert "BERT-base, fine-tuned; ours is BERT-base, frozen" in " ".join(table.notes)


def test_fine_tuned_rows_name_what_differs_from_the_published_recipe(tmp_path):
    profile = load_profile("paper").for_language("zh").model_dump(mode="json")
    write_row(tmp_path, "dualcor", 1, profile="paper", config={"profile": profile})
    notes = " ".join(tables(tmp_path)["table1-paper-published"].notes)
    assert "are the published ones, except for training.thresholds." in notes


@pytest.mark.parametrize("table", [paper.MAIN, paper.ENCODERS, paper.SUBSETS])
def test_published_f1_follows_from_published_precision_and_recall(table):
    for row in table.rows.values():
        for each in row.values():
            harmonic = 2 / (1 / each["precision"] + 1 / each["recall"])
            assert each["f1"] == pytest.approx(harmonic, abs=0.02)


def test_ablation_gives_dev_and_test_tables(tmp_path):
    write_cell(tmp_path, "dualcor-no-inter", experiment="ablation")
    found = tables(tmp_path)
    for name, split, published in (("-dev", "dev", "43.36"), ("", "test", "42.88")):
        main, beside = (found[f"ablation-compact{name}-{kind}"] for kind in ("main", "published"))
        assert main.title == f"Ablation on {split}"
        assert (
            line(main, "dualcor-no-inter")["ECE F1"].text == f"{stored_f1(tmp_path, split)[0]:.2f}"
        )
        assert line(beside, "dualcor-no-inter")["ECE published"].text == published


def test_dev_only_cells_never_count_as_test(tmp_path):
    tested = write_cell(tmp_path, "dualcor")
    write_cell(tmp_path, "dualcor", 1, 0.9, splits=["dev"])
    write_cell(tmp_path, "plmee", splits=["dev"])
    found = tables(tmp_path)
    main = found["table1-compact-main"]
    assert line(main, "dualcor", "1")["ECE F1"].text == f"{stored_f1(tested)[0]:.2f}"
    assert line(main, "plmee", "0")["EAE P"].text == "not run"
    assert line(found["table1-compact-dev-main"], "dualcor", "2")["ECE F1"].is_number
    shutil.rmtree(tested)
    assert {t.metadata.get("split") for t in tables(tmp_path).values()} == {"dev", None}


def test_a_users_experiment_gets_its_tables_and_no_published_figures(tmp_path):
    for model in ("b", "dualcor", "a"):
        options = {"experiment": "mine", "dataset": "news", "scorers": ["strict"]}
        write_row(tmp_path, model, 2, config={"adapter": "own.py:Own"}, **options)
    found = tables(tmp_path, reference="b")
    kinds = {name.removeprefix("mine-compact-") for name in found}
    assert {"main", "significance", "errors"} <= kinds and "published" not in kinds
    assert found["mine-compact-significance"].title == "Significance against b"
    assert len(found["mine-compact-main"].body()) == 1
    with pytest.raises(InputError, match="scorer"):
        build_report(tmp_path, scorer="released")
    with pytest.raises(InputError, match="Did you mean 'dualcor'"):
        build_report(tmp_path, reference="dualcore")


def test_experiment_folders_are_never_pooled(tmp_path):
    write_cell(tmp_path / "old", "dualcor", 0)
    write_cell(tmp_path / "new", "dualcor", 1)
    found = tables(tmp_path)
    assert [found[f"{f}-table1-compact-main"].metadata["seeds"] for f in ("old", "new")] == [
        "1",
        "1",
    ]


@pytest.mark.parametrize(
    ("model", "change", "cause"),
    [
        ("dualcor", {"config": {"settings": {"intra": False}}}, "settings.intra"),
        ("dualcor", {"config": {"adapter_version": "2"}}, "adapter_version"),
        ("plmee", {"data": {"checksum": "1"}}, "checksums differ"),
    ],
)
def test_cells_that_differ_are_refused(tmp_path, model, change, cause):
    write_cell(tmp_path, "dualcor")
    write_cell(tmp_path, model, 1, **change)
    with pytest.raises(InputError, match=cause):
        build_report(tmp_path)


def test_a_copied_seed_and_foreign_counts_are_refused(tmp_path):
    first, second = write_row(tmp_path, "dualcor", 2)
    shutil.copy(first / "counts.json.gz", second)
    with pytest.raises(InputError, match="does not belong"):
        build_report(tmp_path)
    shutil.copytree(first, first.with_name("seed-0 copy"))
    with pytest.raises(InputError, match="both seed 0"):
        build_report(tmp_path)


def test_rows_with_different_profiles_say_so(tmp_path):
    write_cell(tmp_path, "dualcor")
    write_cell(tmp_path, "plmee", config={"profile": {**PROFILE, "first_segment": False}})
    notes = tables(tmp_path)["table1-compact-main"].notes
    assert notes[-1] == (
        "Training differs: compact with first_segment False for PLMEE; "
        "compact with first_segment True for DualCor."
    )


def test_speed_table(tmp_path):
    row = {"model": "dualcor", "profile": "paper", "precision": "float32", "peak_memory_mb": 9}
    row |= {"parameters": 107_000_000, "measured": {"training": 1, "inference": 3}}
    row |= {"bare_encoder": {"training": 2, "inference": 4}}
    speed = {"format_version": 1, "dataset": "sample", "synthetic": True, "texts": 8, "rows": [row]}
    speed |= {"hardware": {}, "versions": {}}
    (tmp_path / "speed.json").write_text(json.dumps(speed))
    table = tables(tmp_path)["speed"]
    shown = [entry.text for entry in line(table, "dualcor").values()]
    assert shown[3:] == ["107.00", "1.00", "0.50", "3.00", "0.75", "9"]
    assert line(table, "dualcor (published)")["Training sentences/s"].text == "18.60"
    assert "synthetic" in table.metadata_line
    for content, cause in ((json.dumps(speed | {"format_version": 2}), "newer"), ("{", "damaged")):
        (tmp_path / "speed.json").write_text(content)
        with pytest.raises(InputError, match=cause):
            build_report(tmp_path)


def test_summary_shows_each_scorer_and_says_synthetic(tmp_path):
    write_cell(tmp_path, "1e5", splits=["dev"], data={"synthetic": True})
    summary = summary_table(read_cells(tmp_path))
    assert summary.count("(synthetic). Profile: compact. Split: dev.") == summary.count("1e5") == 2
    for scorer in ("strict", "released"):
        assert f"{stored_f1(tmp_path, 'dev', scorer, 'eae')[0]:.2f}" in summary


@pytest.mark.parametrize(
    ("experiment", "source"), [("encoders", paper.ENCODERS), ("ablation", paper.ABLATION_TEST)]
)
def test_variants_that_were_not_run_are_still_the_papers(tmp_path, experiment, source):
    write_cell(tmp_path, "dualcor", experiment=experiment)
    table = tables(tmp_path)[f"{experiment}-compact-published"]
    assert len(list(table.body())) == 1
    for name, theirs in source.rows.items():
        assert line(table, name)["ECE published"].text == f"{theirs['ece']['f1']:.2f}"


def test_wall_minutes_leave_out_resumed_cells(tmp_path):
    resumed = {"training": {"resumed_core_seconds": 500}, "timings": {"wall_seconds": 30}}
    write_cell(tmp_path, "dualcor", 0)
    write_cell(tmp_path, "dualcor", 1, **resumed)
    write_cell(tmp_path, "plmee", 0, **resumed)
    cost = tables(tmp_path)["table1-compact-cost"]
    assert line(cost, "dualcor")["Wall minutes"].text == "15.00"
    assert line(cost, "plmee")["Wall minutes"].text == "n/a"


@pytest.mark.parametrize(
    "other", [{"hardware": {"cpu": "Slow"}}, {"training": {"precision": "float16"}}]
)
def test_cost_is_not_averaged_over_unlike_machines(tmp_path, other):
    write_cell(tmp_path, "dualcor", 0, timings={"fit_core_seconds": 6000}, **other)
    write_cell(tmp_path, "dualcor", 1, timings={"fit_core_seconds": 60})
    write_cell(tmp_path, "dualcor", 2, timings={"fit_core_seconds": 180})
    cost = tables(tmp_path)["table1-compact-cost"]
    assert line(cost, "dualcor")["Core-minutes training"].text == "2.00"
    assert "DualCor 2 of 3." in cost.notes[-1]
    assert "Slow" not in " ".join(cost.notes)


def test_the_cost_table_names_each_machine_once_and_in_words(tmp_path):
    machine = {"cpu": "AMD EPYC", "cores": 2, "memory_gb": 23.5, "device": "cpu", "threads": 1}
    write_row(tmp_path, "dualcor", 1, hardware=machine)
    write_row(tmp_path, "plmee", 1, hardware=machine | {"kernel_cache": 8192})
    write_row(tmp_path, "casece", 1, hardware=machine | {"gpu": "H100", "threads": 4})
    note = "Hardware: AMD EPYC, 1 thread; H100, AMD EPYC, 4 threads."
    assert note in tables(tmp_path)["table1-compact-cost"].notes
