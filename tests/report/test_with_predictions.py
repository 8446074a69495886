"""`compare` and the text browser, on cells that hold real predictions of a small dataset."""

import json
import re
import shutil

import pytest

from ece_bench.data import load_dataset, to_record
from ece_bench.errors import InputError
from ece_bench.report import build_report, compare, render_report
from ece_bench.results.record import COUNTS, COUNTS_FILE, PREDICTIONS_FILE, RUN_FILE
from ece_bench.results.scoring import prediction_lines, score_split
from ece_bench.runner.store import write_gzip
from tests.report.factory import write_cell, write_row

MARKUP = "</script><img src=x> 😀"


def record(id, cause="rain"):
    def event(text):
        return {"type": "event", "arguments": [{"role": "what", "text": text}]}

    pairs = [{"cause": event(cause), "effect": event("floods")}]
    return {"id": str(id), "text": f"{MARKUP} {id} rain brings floods", "pairs": pairs}


def write_lines(path, records):
    path.write_text("".join(json.dumps(each) + "\n" for each in records))
    return path


@pytest.fixture
def data(tmp_path):
    folder = tmp_path / "weather"
    folder.mkdir()
    for split, first in (("train", 100), ("dev", 200), ("test", 0)):
        write_lines(folder / f"{split}.jsonl", map(record, range(first, first + 20)))
    return folder


@pytest.fixture
def cell(tmp_path, data):
    """A cell that predicts the gold pair for every second text, and nothing for the rest."""
    dataset = load_dataset(data)
    predicted = [e.pairs if int(e.id) % 2 else () for e in dataset.test]
    scores, counts = score_split(dataset, "test", predicted)
    options = {"dataset": dataset.name, "data": {"checksum": dataset.checksum}}
    path = write_cell(tmp_path / "results", "half", **options)
    run = json.loads((path / RUN_FILE).read_bytes())
    (path / RUN_FILE).write_text(json.dumps(run | {"scores": {"dev": scores, "test": scores}}))
    write_gzip(path / COUNTS_FILE, COUNTS.dump_json({"dev": counts, "test": counts}))
    write_gzip(path / PREDICTIONS_FILE, prediction_lines(dataset, predicted))
    return path


def test_two_files(cli, tmp_path, data):
    gold = data / "test.jsonl"
    worse = write_lines(tmp_path / "worse.jsonl", (record(i, "brings") for i in range(20)))
    result = json.loads(cli("compare", gold, worse, "--gold", gold, "--json").stdout)
    assert (result["a"]["f1"]["ece"], result["b"]["f1"]["ece"]) == (100, 50)
    ece, cet = result["differences"]["ece"], result["differences"]["cet"]
    assert (ece["mean"], ece["wilcoxon_p"], cet["bootstrap_p"]) == (50, None, 1)
    assert ece["bootstrap_p"] < 0.001
    assert "texts alone" in cli("compare", gold, worse, "--dataset", data).stdout


def test_a_folder_equals_its_own_predictions_in_any_order(tmp_path, data, cell):
    records = [to_record(e.id, e.pairs if int(e.id) % 2 else ()) for e in load_dataset(data).test]
    file = write_lines(tmp_path / "same.jsonl", reversed(records))
    for gold in ({"dataset": data}, {"gold_file": data / "test.jsonl"}):
        ece = compare(cell.parent, file, **gold).differences["ece"]
        assert (ece.mean, ece.low, ece.high, ece.bootstrap_p) == (0, 0, 0, 1)


def test_two_folders_agree_with_the_report(tmp_path):
    a = write_row(tmp_path, "dualcor", 6, 0.6)[0].parent
    b = write_row(tmp_path, "plmee", 7, 0.3)[0].parent
    write_row(tmp_path, "casece", 2)
    differences = compare(a, b).differences
    assert differences == build_report(tmp_path)[0].analysis.differences["plmee"]
    assert differences["ece"].wilcoxon_p == 2 / 2**6
    with pytest.raises(InputError, match="holds 3 models"):
        compare(tmp_path, b)


def test_what_cannot_be_compared_is_refused(tmp_path, data, cell):
    gold = data / "test.jsonl"
    short = write_lines(tmp_path / "short.jsonl", map(record, range(19)))
    other = write_cell(tmp_path / "other", "dualcor")
    dev_only = write_cell(tmp_path / "tuning", "dualcor", splits=["dev"])
    for a, b, options, cause in [
        (cell, other, {}, "checksums"),
        (other, gold, {"dataset": data}, "checksums"),
        (cell, gold, {}, "--dataset or --gold"),
        (cell, short, {"gold_file": short}, "other texts"),
        (gold, short, {"gold_file": gold}, "short.jsonl: No prediction"),
        (other, dev_only, {}, "no test scores"),
        (cell, cell, {"scorer": "released"}, "scorer"),
        (cell, tmp_path / "absent", {}, "no such file"),
    ]:
        with pytest.raises(InputError, match=cause):
            compare(a, b, **options)


def test_texts_are_on_the_page_only_when_asked_for(tmp_path, data, cell):
    chapters = build_report(cell)
    assert "floods" not in render_report(chapters, "html")
    page = render_report(chapters, "html", texts=data)
    (shown,) = json.loads(re.search(r'id="data">(.*?)</script>', page)[1])
    assert shown["texts"][0]["text"].startswith(MARKUP) and "<img src=x>" not in page
    (model,) = shown["models"]
    assert model["errors"][:2] == [["wrong_type_pair"], []]
    assert [len(pairs) for pairs in model["pairs"][:2]] == [0, 1]

    edited = shutil.copytree(data, tmp_path / "edited")
    write_lines(edited / "test.jsonl", (record(i, "brings") for i in range(20)))
    with pytest.raises(InputError, match="tested on this data"):
        render_report(chapters, "html", texts=edited)


def test_files_compared_on_the_sample_say_synthetic(tmp_path):
    records = (to_record(e.id, e.pairs) for e in load_dataset("sample").test)
    file = write_lines(tmp_path / "gold.jsonl", records)
    assert compare(file, file, dataset="sample").dataset == "sample (synthetic)"


def test_the_page_names_a_cell_whose_predictions_do_not_fit(tmp_path, data, cell):
    write_gzip(cell / PREDICTIONS_FILE, json.dumps(record(0)).encode())
    with pytest.raises(InputError, match=f"{PREDICTIONS_FILE}: No prediction for"):
        render_report(build_report(tmp_path / "results"), "html", data)
