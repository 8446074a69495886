"""Causal News Corpus V2, subtask 2 (Tan et al., 2023; CC0), as ECE with one type and one role."""

import ast
import csv
import re

from ece_bench.data.corpora.download import Remote
from ece_bench.data.dataset import Dataset
from ece_bench.data.files import open_text
from ece_bench.data.splitting import hold_out_dev
from ece_bench.schema import UNTYPED, CausalPair, Example, span_event

REMOTE = Remote(
    "causal-news",
    "https://raw.githubusercontent.com/tanfiona/CausalNewsCorpus/"
    "4796c7e89d9b346f8e1280dac441dacde2be6b86/data/V2/",
    {
        "train_subtask2_grouped.csv": (
            "53e51b461da8e2964a4a00a2b110bfb4a3d216298fe756585e4833bfac09b702"
        ),
        "dev_subtask2_grouped.csv": (
            "82da71f12e60f5b0d2cc236b57ca44ce68f75c3047a55f9901d1dd194bf7c367"
        ),
    },
)
_TAG = re.compile(r"<(/?(?:ARG|SIG)\d+)>")


def load() -> Dataset:
    """Load the corpus. Its test labels are private: test is its dev, dev a tenth of its train."""
    train, test = map(_read, REMOTE.files)
    splits = hold_out_dev(train) | {"test": test}
    return Dataset.of(REMOTE.name, splits, labels=UNTYPED, language="en", main_metric="pair")


def _read(file: str) -> list[Example]:
    with open_text(REMOTE.fetch(file)) as stream:
        return [
            Example(
                row["index"],
                row["text"],
                tuple(map(parse_pair, ast.literal_eval(row["causal_text_w_pairs"]))),
            )
            for row in csv.DictReader(stream)
        ]


def parse_pair(tagged: str) -> CausalPair:
    """Parse a text in which <ARG0> marks the cause and <ARG1> the effect."""
    text, offsets = "", {}
    parts = _TAG.split(tagged)
    for before, tag in zip(parts[:-1:2], parts[1::2], strict=True):
        text += before
        offsets[tag] = len(text)
    cause, effect = (span_event(text, offsets[tag], offsets[f"/{tag}"]) for tag in ("ARG0", "ARG1"))
    return CausalPair(cause, effect)
