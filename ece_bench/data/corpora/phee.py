"""PHEE (Sun et al., 2022; MIT), recast as ECE: treatments cause adverse or therapeutic events."""

import json
from typing import Any

from ece_bench.data.corpora.download import Remote
from ece_bench.data.dataset import SPLITS, Dataset
from ece_bench.schema import Argument, CausalPair, Event, Example, Labels

REMOTE = Remote(
    "phee",
    "https://raw.githubusercontent.com/ZhaoyueSun/PHEE/"
    "41489b08675d0b63a1eb7cd4f2d1946952833eb1/data/json/",
    {
        "train.json": "a2d6cbdae3d95cb3a7e13439164c002041061f6f9823608af483c82d17a31f2b",
        "dev.json": "e1e24c0dfbe6f624e590a26d294f3082d0142ffc28b9da56761f1dd45e96aa53",
        "test.json": "ca7e24a88f62e8201583e14f206cd4df5c543acc627abd195bea4df8acd9afdf",
    },
)
TREATMENT, ADVERSE, THERAPEUTIC = "treatment", "adverse event", "therapeutic event"
EFFECT_TYPES = {"Adverse_event": ADVERSE, "Potential_therapeutic_event": THERAPEUTIC}
TREATMENT_ROLES = {
    "Drug": "drug",
    "Route": "route",
    "Dosage": "dosage",
    "Duration": "duration",
    "Freq": "frequency",
}
LABELS = Labels(
    (TREATMENT, ADVERSE, THERAPEUTIC), (*TREATMENT_ROLES.values(), "effect", "disorder")
)


def load() -> Dataset:
    """Load the corpus, in its authors' splits."""
    splits = {
        split: [
            parse_record(json.loads(line))
            for line in REMOTE.fetch(f"{split}.json").read_bytes().splitlines()
        ]
        for split in SPLITS
    }
    return Dataset.of(REMOTE.name, splits, labels=LABELS, language="en", main_metric="ece")


def parse_record(record: dict[str, Any]) -> Example:
    """Make a pair of each event that has a treatment and is not negated."""
    pairs = tuple(
        _pair(event)
        for annotation in record["annotations"]
        for event in annotation["events"]
        if "Treatment" in event and not event.get("Negated", {}).get("value")
    )
    return Example(record["id"], record["context"], pairs)


def _pair(event: dict[str, Any]) -> CausalPair:
    treatment, effect_type = event["Treatment"], EFFECT_TYPES[event["event_type"]]
    cause = [a for key, role in TREATMENT_ROLES.items() for a in _arguments(treatment, key, role)]
    effect = _arguments(event, "Effect", "effect")
    if effect_type == THERAPEUTIC:
        effect += _arguments(treatment, "Disorder", "disorder")
    return CausalPair(Event(TREATMENT, tuple(cause)), Event(effect_type, tuple(effect)))


def _arguments(parent: dict[str, Any], key: str, role: str) -> list[Argument]:
    """Each fragment of a discontinuous span is an argument of its own."""
    spans = parent.get(key, {"text": [], "start": []})
    return [
        Argument(role, text, start, start + len(text))
        for fragments in zip(spans["text"], spans["start"], strict=True)
        for text, start in zip(*fragments, strict=True)
    ]
