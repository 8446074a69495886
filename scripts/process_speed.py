"""Times whole `ece-bench` processes beside their limits; docs/speed.md has the figures.

Run it on an idle machine: python scripts/process_speed.py [start-up] [predict] [memory] [workers]
"""

import json
import os
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from ece_bench.data import load_dataset, to_record

ECE_BENCH = (sys.executable, "-m", "ece_bench")
BARE_BERT = """
import sys, torch
from transformers import AutoModel, AutoTokenizer
name = "google-bert/bert-base-chinese"
tokenize = AutoTokenizer.from_pretrained(name)
model = AutoModel.from_pretrained(name, dtype=getattr(torch, sys.argv[2]))
texts = sorted(open(sys.argv[1], encoding="utf-8"), key=len)
with torch.inference_mode():
    for first in range(0, len(texts), 16):
        model(**tokenize(texts[first : first + 16], padding=True, return_tensors="pt"))
"""


def measure(label: str, *command: str | Path) -> None:
    started = time.perf_counter()
    process = subprocess.Popen(
        command,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"OMP_NUM_THREADS": "1"},
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{label} failed")
    wall, core = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    print(f"{label:36}{wall:8.2f} s{core:8.2f} core-s{usage.ru_maxrss / 1024:7.0f} MB", flush=True)


def written(path: Path, lines: list[str]) -> Path:
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def start_up(folder: Path) -> None:
    records = [json.dumps(to_record(e.id, e.pairs)) for e in load_dataset("ece-ccks").test]
    measure("import torch", sys.executable, "-c", "import torch")
    measure("score, test split", *ECE_BENCH, "score", written(folder / "gold.jsonl", records))
    measure("list", *ECE_BENCH, "list")
    measure("--help", *ECE_BENCH, "--help")


def predict(folder: Path) -> None:
    examples = load_dataset("ece-ccks").as_read("dev", first_segment=True)[:400]
    file = written(folder / "400.txt", [example.text for example in examples])
    measure("predict, 400 texts", *ECE_BENCH, "predict", file, "--json")
    for precision in ("bfloat16", "float32"):
        measure(f"bare BERT, {precision}", sys.executable, "-c", BARE_BERT, file, precision)


def memory(folder: Path) -> None:
    texts = [example.text for example in load_dataset("sample").train]
    for count in (600, 6000):
        file = written(folder / "short.txt", list(islice(cycle(texts), count)))
        measure(f"predict, {count} short texts", *ECE_BENCH, "predict", file, "--json")


def workers(folder: Path) -> None:
    """Fill the feature cache first, by any `compact` run."""
    cells = "run table1 --models dualcor --seeds 2 --dev-only --set training.epochs=1"
    cells += " --set training.min_steps=0"
    for jobs in "12":
        options = ("--jobs", jobs, "--out", folder / jobs)
        measure(f"two one-epoch cells, --jobs {jobs}", *ECE_BENCH, *cells.split(), *options)


if __name__ == "__main__":
    parts = {"start-up": start_up, "predict": predict, "memory": memory, "workers": workers}
    for name in sys.argv[1:] or parts:
        with TemporaryDirectory() as scratch:
            parts[name](Path(scratch))
