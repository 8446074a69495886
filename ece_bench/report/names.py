"""The proper names of the built-in models, datasets and encoders, and the models' sources."""

import re
from dataclasses import dataclass
from importlib.resources import files

from ece_bench.report.paper import read_published

BIBTEX_FILE = "ece-bench.bib"


@dataclass(frozen=True)
class ModelName:
    """How tables name a model."""

    label: str
    # The BibTeX key of the work that the model is, or is adapted from.
    source: str = ""
    # Whether the model takes its encoder and training settings from the profile.
    has_encoder: bool = True
    # In figures. If empty, they are derived from the row's name.
    colour: str = ""
    marker: str = ""


def built_in_models() -> list[str]:
    """Return the row names that have a proper name."""
    return list(read_published("models")["models"])


def model_name(name: str, adapter: str | None = None) -> ModelName:
    """Return a row's proper name. A row made by another adapter than ours keeps its plain name."""
    known = dict(read_published("models")["models"].get(name, {}))
    our_adapter = known.pop("adapter", name)
    return ModelName(**known) if known and adapter in (None, our_adapter) else ModelName(name)


def dataset_name(name: str) -> str:
    """Return a dataset's proper name, such as "ECE-CCKS" or "SCITE (10% of train)"."""
    base = name.partition("+")[0]
    name = read_published("models")["datasets"].get(base, base) + name.removeprefix(base)
    name = re.sub(r"\+split_seed=(\d+)", r" (split seed \1)", name)
    share = r"\+train_fraction=(\d+(?:\.\d+)?(?:e-\d+)?)"
    name = re.sub(share, lambda found: f" ({100 * float(found[1]):g}% of train)", name)
    return name.replace(") (", ", ")


def dataset_summary(name: str) -> str:
    """Return what a built-in corpus holds, in a few words; nothing for any other dataset."""
    return read_published("models")["summaries"].get(name, "")


def dataset_order(name: str) -> tuple[bool, int, str]:
    """Sort the built-in corpora first, in their usual order, and variants of any dataset last."""
    known, base = list(read_published("models")["datasets"]), name.partition("+")[0]
    return base != name, known.index(base) if base in known else len(known), name


def encoder_name(name: str) -> str:
    """Return a pretrained encoder's short name, such as BERT-base."""
    return read_published("models")["encoders"].get(name, name)


def author_and_year(key: str) -> str:
    """Return the citation of a BibTeX key as text, such as "Cui et al., 2022"."""
    return read_published("models")["sources"][key]


def code_point(character: str) -> str:
    """Return a placeholder, such as (U+6A21), for a character of a name that a font lacks."""
    return f"(U+{ord(character):04X})"


def bibtex() -> str:
    """Return the BibTeX entries of every work that a table can cite."""
    return (files("ece_bench.report.render") / "templates" / BIBTEX_FILE).read_text("utf-8")
