"""Synthetic cells, for testing reports without training."""

import json
import zlib

import numpy as np

from ece_bench.adapter import Epoch, FitSummary
from ece_bench.config.loading import load_profile
from ece_bench.metrics import ERROR_KINDS, summarise
from ece_bench.results.record import COUNTS_FILE, IMPORTED, RUN_FILE, RunRecord
from ece_bench.runner.store import folder_name, write_gzip

PROFILE = load_profile("compact").for_language("zh").model_dump(mode="json")
ENGLISH = {"供给减少": "Supply decrease", "市场价格提升": "Price rise"}


def draw_counts(random, chance):
    """Draw [texts, metrics, (tp, fp, fn)]. A text has 3 gold items, each found with `chance`."""
    hits = random.binomial(3, np.clip(chance, 0, 1)[:, None], size=(len(chance), 3))
    return np.stack([hits, random.binomial(3 - hits, 0.7), 3 - hits], axis=-1)


def on_corpus(name, main_metric):
    """The options of `write_cell` for an experiment on another corpus than ECE-CCKS."""
    data = {"checksum": name, "protocol": {"main_metric": main_metric}}
    return {"experiment": name, "dataset": name, "scorers": ["strict"], "data": data}


def write_cell(
    out,
    model,
    seed=0,
    skill=0.5,
    *,
    pair_skill=None,
    older=False,
    by_type=None,
    texts=40,
    experiment="table1",
    profile="compact",
    dataset="ece-ccks",
    splits=("dev", "test"),
    scorers=("strict", "released"),
    **changes,
):
    """Write one cell and return its folder. `changes` are merged into sections of run.json.

    An `older` cell has only the counts of format 1.
    """
    scores, files = {}, {}
    for split in splits:
        random = np.random.RandomState(zlib.crc32(f"{model} {seed} {split}".encode()))
        strict = draw_counts(random, np.full(texts, skill + random.normal(0, 0.01)))
        released = strict.copy()
        released[::2, 0, 2] += 1
        counts = {name: {"strict": strict, "released": released}[name] for name in scorers}
        pairs = draw_counts(random, np.full(texts, pair_skill or skill / 2))[:, : 0 if older else 2]
        whole = counts | {"strict": np.hstack([strict, pairs])}
        scores[split] = {name: summarise(each) for name, each in whole.items()}
        files[split] = {
            "ids": [str(text) for text in range(texts)],
            "gold_pairs": [2 if text % 8 == 0 else 1 for text in range(texts)],
            "shares_segment_with_train": [text % 5 == 0 for text in range(texts)],
            "counts": {name: each.reshape(texts, 9).tolist() for name, each in counts.items()},
            "pair_counts": None if older else pairs.reshape(texts, 6).tolist(),
            "errors": {
                kind: [text % (4 * 2**k) == 0 for text in range(texts)]
                for k, kind in enumerate(ERROR_KINDS[:3] if older else ERROR_KINDS)
            },
            "confusions": [["供给减少", "市场价格提升", 3 + seed], ["需求", "供给减少", 1]],
            "by_type": by_type,
        }
    curve = [Epoch(epoch=e, loss=1 / e, dev_f1=100 * skill * (1 - 0.5**e)) for e in range(1, 7)]
    record = {
        "experiment": experiment,
        "profile": profile,
        "model": model,
        "seed": seed,
        "config": {
            "adapter": "dualcor" if model.startswith("dualcor-") else model,
            "adapter_version": "1",
            "settings": {},
            "profile": {**PROFILE, "name": profile},
            "seed": seed,
        },
        "data": {"name": dataset, "checksum": "0", "synthetic": False, "english_types": ENGLISH},
        "versions": {},
        "hardware": {},
        "training": FitSummary(
            parameters=104_000_000, precision="float32", curve=curve
        ).model_dump(),
        "timings": {
            "fit_core_seconds": 1200 * skill,
            "predict_core_seconds": 6,
            "cache_core_seconds": 0,
            "wall_seconds": 900,
            "peak_memory_mb": 800,
        },
        "scores": scores,
    }
    for section, values in changes.items():
        record[section] = {**record[section], **values} if isinstance(values, dict) else values
    path = out / folder_name(experiment) / profile / folder_name(model) / f"seed-{seed}"
    path.mkdir(parents=True)
    (path / RUN_FILE).write_text(RunRecord(**record).model_dump_json(), encoding="utf-8")
    write_gzip(path / COUNTS_FILE, json.dumps(files).encode())
    return path


def write_imported(out, model, seeds, skill=0.5, **options):
    """Write a row as `ece-bench import` does."""
    unknown = {"timings": None, "training": FitSummary().model_dump(), "splits": ["test"]}
    config = {"adapter": IMPORTED, "profile": {}}
    place = {"experiment": IMPORTED, "profile": IMPORTED}
    return write_row(out, model, seeds, skill, config=config, **place | unknown | options)


def write_row(out, model, seeds, skill=0.5, **options):
    """Write a cell for each seed. `seeds` is a count or a list."""
    seeds = range(seeds) if isinstance(seeds, int) else seeds
    return [write_cell(out, model, seed, skill, **options) for seed in seeds]
