"""Numerical drift: what each built-in model computes, held to the figures stored for its version.

`python -m tests.drift` (`make digests`) checks this. It stores new figures for a model whose
`version` was raised, and then renews the digests of our source files.
"""

import json
import sys
import tempfile
import zlib
from pathlib import Path

import pytest

from ece_bench.registry import load_model, model_names
from ece_bench.results.sources import DIGESTS_FILE, module_digests
from tests.generative import GENERATIVE, offline_settings
from tests.neural import build, sample, save_small_bert

FIGURES_FILE = Path(__file__).with_name("fixtures") / "drift.json"
BRIEF = {"training.batch_size": 8, "training.precision": "float32", "training.thresholds": [0.02]}


def stored():
    return json.loads(FIGURES_FILE.read_text())


def measure(model, small_bert):
    """On each kind of encoder: the loss of two short epochs, and totals of what is predicted."""
    if model in GENERATIVE:
        return {"tiny": measure_generative(model)}
    figures = {}
    for profile in ("tiny", "compact", "paper"):
        # `tiny` trains until there is something to decode.
        changes = BRIEF | ({"training.min_steps": 48} if profile == "tiny" else small_bert)
        adapter = build(model, profile=profile, changes=changes)
        # With no dev text, the last epoch is kept on every processor.
        adapter.fit(sample().train[:24], [])
        pairs = [pair for pairs in adapter.predict(sample().dev[:12]) for pair in pairs]
        figures[profile] = {
            "losses": [round(epoch.loss, 4) for epoch in adapter.summary.curve],
            "confidence": round(sum(pair.score for pair in pairs), 4),
            "arguments": sum(len(pair.argument_strings) for pair in pairs),
        }
    return figures


def measure_generative(model):
    """These ignore the profile's encoder. For `llm`, the requests decide what a server answers."""
    train, texts = sample().train[:24], sample().dev[:12]
    with offline_settings(model, [*train, *texts]) as settings:
        adapter = build(model, settings, changes=BRIEF)
        adapter.fit(train, [])
        if model == "seq2seq":
            return {"losses": [round(epoch.loss, 4) for epoch in adapter.summary.curve]}
        requests = json.dumps(adapter.requests(texts), sort_keys=True)
        pairs = [pair for pairs in adapter.predict(texts) for pair in pairs]
    return {
        "requests": zlib.crc32(requests.encode()),
        "arguments": sum(len(pair.argument_strings) for pair in pairs),
    }


def drifted(figures, expected):
    """The figures that differ by more than the rounding of another processor explains."""
    tolerance = {"losses": 1e-3, "confidence": 0.01, "arguments": 0.03, "requests": 0}
    return [
        f"{key} on {profile}: {value}, not {expected[profile][key]}"
        for profile, values in figures.items()
        for key, value in values.items()
        if value != pytest.approx(expected[profile][key], rel=tolerance[key])
    ]


def current_digests():
    """The digest of each source file of ours that a built-in model imports."""
    entries = map(load_model, model_names())
    digests = {name: d for entry in entries for name, d in module_digests(entry).items()}
    return dict(sorted(digests.items()))


def main():
    known = stored()
    with tempfile.TemporaryDirectory() as folder:
        small_bert = save_small_bert(folder)
        for model in model_names():
            version, figures = load_model(model).version, measure(model, small_bert)
            if known.get(model, {}).get("version") != version:
                known[model] = {"version": version, "figures": figures}
            elif moved := drifted(figures, known[model]["figures"]):
                sys.exit(f"The results of {model} moved ({moved[0]}). Raise its `version`.")
    FIGURES_FILE.write_text(json.dumps(known, indent=1, sort_keys=True) + "\n")
    DIGESTS_FILE.write_text(json.dumps(current_digests(), indent=0) + "\n")


if __name__ == "__main__":
    main()
