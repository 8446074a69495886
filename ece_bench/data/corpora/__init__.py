"""The built-in datasets. To add one, list it in `DATASETS` and give it a module with `load()`."""

import importlib

from ece_bench.data.dataset import Dataset

DATASETS = {
    "ece-ccks": "The paper's corpus: 7,000 Chinese financial texts, 39 types, 3 roles",
    "causal-news": "Causal News Corpus V2: 3,415 English news sentences, one type, one role",
    "scite": "SCITE: 5,236 English sentences from SemEval-2010, one type, one role",
    "phee": "PHEE, recast: 4,827 English sentences on drug effects, 3 types, 7 roles",
    "sample": "Synthetic Chinese sentences, bundled for the demo and tests",
}


def load_corpus(name: str) -> Dataset:
    """Load a built-in dataset from the module of its name, with `_` for `-`."""
    return importlib.import_module(f"{__name__}.{name.replace('-', '_')}").load()
