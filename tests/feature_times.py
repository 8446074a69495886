"""A benchmark: `python -m tests.feature_times [NAME...]` times each feature on generated inputs.

It prints processor seconds through the command line, start-up included, and through Python, with
the modules already imported. A feature runs if its name holds any NAME, or if none is given.
"""

import csv
import json
import random
import subprocess
import sys
import tempfile
from contextlib import chdir
from functools import cache
from pathlib import Path

import openpyxl
from tabulate import tabulate

import ece_bench
from ece_bench.ceilings import ceilings
from ece_bench.data import stream_texts, to_record
from ece_bench.extraction import Extractor
from ece_bench.helpers.hardware import core_seconds
from ece_bench.metrics import score_file
from ece_bench.report import build_report, build_table, compare, render_report, render_table
from tests.data.builders import doccano, task, write

SIZES = SMALL, LARGE = 200, 20_000
# `predict` runs BERT, so it gets this share of the texts.
PREDICTED_SHARE = 1 / 100
SEEDS = range(3)
REFERENCE_ROWS = "bert-softmax,bert-crf,dmbert,plmee,novel-tagging,casece,pair-linking,dualcor"


def texts_and_spans(count):
    """Texts of 20 words, each with a cause and an effect of two words."""
    draw = random.Random(count)
    words = ["".join(draw.choices("abcdefghiklmnoprstu", k=5)) for _ in range(5000)]
    for _ in range(count):
        cause, effect = 6 * draw.randrange(8), 6 * draw.randrange(10, 19)
        spans = [(cause, cause + 11, "cause"), (effect, effect + 11, "effect")]
        yield " ".join(draw.choices(words, k=20)), spans


def write_inputs(count):
    """Write one dataset in each format, two systems' predictions, and texts to extract from."""
    labelled, link = list(texts_and_spans(count)), [(0, 1, "causes")]
    rows = [["text", "cause", "effect"]]
    rows += [[text, *(text[start:end] for start, end, _ in spans)] for text, spans in labelled]
    with Path("data.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in rows:
        sheet.append(row)
    book.save("data.xlsx")
    write(Path("doccano.jsonl"), (doccano(n, *item, link) for n, item in enumerate(labelled)))
    tasks = [task(n, *item, link) for n, item in enumerate(labelled)]
    Path("label-studio.json").write_text(json.dumps(tasks))
    Path("brat").mkdir()
    for n, (text, spans) in enumerate(labelled):
        lines = [f"T{k}\t{label} {a} {b}\t{text[a:b]}\n" for k, (a, b, label) in enumerate(spans)]
        Path(f"brat/{n}.txt").write_text(text)
        Path(f"brat/{n}.ann").write_text("".join(lines) + "R1\tcauses Arg1:T0 Arg2:T1\n")

    data, draw = ece_bench.load_dataset("data.csv"), random.Random(0)
    everything = [*data.train, *data.dev, *data.test]
    write(Path("gold.jsonl"), (to_record(e.id, e.pairs, e.text) for e in everything))
    for system, recall in (("a", 0.6), ("b", 0.7)):
        for name, examples in [("all", everything), *((seed, data.test) for seed in SEEDS)]:
            found = (to_record(e.id, e.pairs * (draw.random() < recall)) for e in examples)
            write(Path(f"{system}-{name}.jsonl"), found)
        ece_bench.import_predictions(seed_files(system), system, out="rows", dataset=data)
    sentences = [example.text for example in ece_bench.load_dataset("sample").train]
    Path("news.txt").write_text("\n".join(sentences[: round(count * PREDICTED_SHARE)]), "utf-8")


def seed_files(system):
    return [f"{system}-{seed}.jsonl" for seed in SEEDS]


def loading(path):
    return f"data {path} --no-ceilings", lambda: ece_bench.load_dataset(path)


extractor = cache(Extractor.load)

# Each feature's command, and the same from Python.
FEATURES = {
    "`data`, CSV": loading("data.csv"),
    "`data`, XLSX": loading("data.xlsx"),
    "`data`, doccano": loading("doccano.jsonl"),
    "`data`, Label Studio": loading("label-studio.json"),
    "`data`, brat": loading("brat"),
    "`data`, CSV, with ceilings": (
        "data data.csv",
        lambda: ceilings(ece_bench.load_dataset("data.csv")),
    ),
    "`score`": (
        "score a-all.jsonl --gold gold.jsonl",
        lambda: score_file("a-all.jsonl", None, None, "gold.jsonl", "strict").overall(),
    ),
    "`compare`": (
        "compare a-all.jsonl b-all.jsonl --gold gold.jsonl",
        lambda: compare("a-all.jsonl", "b-all.jsonl", gold_file="gold.jsonl").table(),
    ),
    "`import`, three seeds": (
        f"import {' '.join(seed_files('a'))} --name c --dataset data.csv --out new --replace",
        lambda: ece_bench.import_predictions(
            seed_files("a"), "c", out="new", dataset="data.csv", replace=True
        ),
    ),
    "`table`, with the bootstrap": (
        "table rows --rows a,b --reference a --format latex",
        lambda: render_table(build_table("a,b", "rows", reference="a"), "latex"),
    ),
    "`table`, reference rows": (
        f"table --rows {REFERENCE_ROWS} --published",
        lambda: render_table(build_table(REFERENCE_ROWS, published=True), "markdown"),
    ),
    "`report`, HTML with the texts": (
        "report rows --format html --texts data.csv",
        lambda: render_report(build_report("rows"), "html", "data.csv"),
    ),
    "`run`, one `linear` cell": (
        "run demo --models linear --dataset data.csv --out runs --force",
        lambda: ece_bench.run_experiment(
            "demo", models=["linear"], dataset="data.csv", out="runs", force=True
        ),
    ),
    "`predict`, a hundredth as many": (
        "predict news.txt --json",
        lambda: list(extractor().stream(stream_texts("news.txt"))),
    ),
}


def seconds(action):
    started = core_seconds()
    action()
    return core_seconds() - started


def both_ways(arguments, call, warm_up):
    command = [sys.executable, "-m", "ece_bench", *arguments.split()]
    if warm_up:
        call()
    return seconds(lambda: subprocess.run(command, check=True, capture_output=True)), seconds(call)


def main(wanted):
    rows = {name: [] for name in FEATURES if not wanted or any(w in name for w in wanted)}
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            write_inputs(size)
            for name, row in rows.items():
                row += both_ways(*FEATURES[name], warm_up=size == SMALL)
    heading = [f"{way}, {size:,} texts" for size in SIZES for way in ("Command", "Python")]
    table = [[name, *row] for name, row in rows.items()]
    print(tabulate(table, ["Feature", *heading], "github", floatfmt=".2f"))


if __name__ == "__main__":
    main(sys.argv[1:])
