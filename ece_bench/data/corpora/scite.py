"""SCITE (Li et al., 2021), relabelled from SemEval-2010 task 8, as ECE with one type and role."""

import re
from xml.etree import ElementTree

from ece_bench.data.corpora.download import Remote
from ece_bench.data.dataset import Dataset
from ece_bench.data.splitting import hold_out_dev
from ece_bench.schema import UNTYPED, CausalPair, Example, span_event

REMOTE = Remote(
    "scite",
    "https://raw.githubusercontent.com/Das-Boot/scite/"
    "e54718d2dc3be06918dd4f59627cbc460a615cc1/corpus/",
    {
        "train-corpus.xml": "5cb66dc584efbf6fe27eac3dceb69b4990d10e84950df4c75b111fae272d0067",
        "test-corpus.xml": "cb58f1c64a192904a3275a119a0a0e4eba996fe5622ce063eadffd0299c90caa",
    },
)
# Three sentences have a misprinted tag: "lt;e1>" for "<e1>", or an end tag with no slash.
_TAG = re.compile(r"(?:<|lt;)/?(e\d+)>")
_LINK = re.compile(r"\((e\d+),(e\d+)\)")


def load() -> Dataset:
    """Load the corpus. It has no dev set, so a fixed tenth of its train is held out."""
    train, test = (_read(split) for split in ("train", "test"))
    splits = hold_out_dev(train) | {"test": test}
    return Dataset.of(REMOTE.name, splits, labels=UNTYPED, language="en", main_metric="pair")


def _read(split: str) -> list[Example]:
    items = ElementTree.parse(REMOTE.fetch(f"{split}-corpus.xml")).getroot()
    # Both files number their items from 1.
    return [
        parse_item(f"{split}-{item.get('id')}", item.findtext("sentence", ""), item.attrib["label"])
        for item in items
    ]


def parse_item(id: str, tagged: str, label: str) -> Example:
    """Parse a sentence with tags such as <e1>, and a label that lists (cause, effect) tags."""
    text, *rest = _TAG.split(tagged)
    bounds: dict[str, list[int]] = {}
    for tag, after in zip(rest[::2], rest[1::2], strict=True):
        bounds.setdefault(tag, []).append(len(text))
        text += after
    pairs = tuple(
        CausalPair(span_event(text, *bounds[cause]), span_event(text, *bounds[effect]))
        for cause, effect in _LINK.findall(label)
    )
    return Example(id, text, pairs)
