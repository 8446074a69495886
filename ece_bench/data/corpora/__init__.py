"""The built-in datasets, one module each."""

# Each has a module of its name with a `load` function.
DATASETS = {
    "ece-ccks": "The paper's corpus: 7,000 Chinese financial texts, 39 types, 3 roles",
    "causal-news": "Causal News Corpus V2: 3,415 English news sentences, one type, one role",
    "sample": "Synthetic Chinese sentences, bundled for the demo and tests",
}
