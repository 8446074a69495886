"""All that reports know about the DualCor paper: its tables, models and published scores.

The published numbers are read from `experiments/published`.
"""

import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from ece_bench.config.yaml_file import parse_yaml

CITATION = "Cui et al. (COLING 2022)"
DATASET = "ece-ccks"
# The scorer that the published scores were computed with.
SCORER = "released"
# The model that the others are tested against by default.
REFERENCE_MODEL = "dualcor"
SUBSET_FIGURE = "Figure 4"
# This project's own model, which is labelled so that nobody takes it for one of the paper's.
_OWN_MODEL = "pair-first"


@dataclass(frozen=True)
class PaperTable:
    """One of the paper's tables, with the built-in experiment and split that reproduce it."""

    number: int
    title: str
    # Empty for the speed table, which comes from `ece-bench speed`.
    experiment: str = ""
    split: str = "test"

    @property
    def label(self) -> str:
        """The table's name in running text, such as "Table 1"."""
        return f"Table {self.number}"

    @property
    def numbered_title(self) -> str:
        """The label and the title, such as "Table 1: Overall results"."""
        return f"{self.label}: {self.title}"

    @property
    def rows(self) -> dict[str, dict[str, Any]]:
        """The published rows, keyed by this project's model names."""
        return _read(f"table{self.number}")["rows"]


MAIN = PaperTable(1, "Overall results", "table1")
ABLATION_DEV = PaperTable(2, "Ablation on dev", "ablation", "dev")
SPEED = PaperTable(4, "Parameters and speed")
ENCODERS = PaperTable(5, "Encoders", "encoders")
SUBSETS = PaperTable(6, "ECE on Single and Multi texts", "table1")
ABLATION_TEST = PaperTable(7, "Ablation on test", "ablation")
TABLES = (MAIN, ABLATION_DEV, SPEED, ENCODERS, SUBSETS, ABLATION_TEST)
_SCORE_TABLES = (MAIN, ABLATION_DEV, ENCODERS, ABLATION_TEST)


def score_table(experiment: str, split: str) -> PaperTable | None:
    """Return the table of EAE, CET and ECE scores that these results reproduce, if any."""
    return next((t for t in _SCORE_TABLES if (t.experiment, t.split) == (experiment, split)), None)


def closest_score_table(experiment: str, split: str) -> PaperTable:
    """Return the table that these results reproduce, or else the paper's first on that split."""
    return score_table(experiment, split) or (MAIN if split == "test" else ABLATION_DEV)


def is_main(experiment: str, split: str = "test") -> bool:
    """Whether these results are the counterpart of Tables 1 and 6 and Figure 4."""
    return score_table(experiment, split) is MAIN


def move_number_to_end(title: str) -> str:
    """Turn "Table 1: Title" into "Title (as the paper's Table 1)". Other titles are unchanged."""
    return re.sub(r"^(Table \d): (.*)", r"\2 (as the paper's \1)", title)


def setting(experiment: str) -> dict[str, Any]:
    """Return the profile values that the paper holds fixed in this experiment, by dotted key."""
    varied = "encoder.name" if experiment == ENCODERS.experiment else None
    return {key: value for key, value in _read("setting").items() if key != varied}


def best_ece() -> tuple[str, float]:
    """Return the model with the highest published test ECE F1, and that F1."""
    scores = {name: row["ece"]["f1"] for name, row in ENCODERS.rows.items()}
    return max(scores.items(), key=lambda item: item[1])


def main_models() -> list[str]:
    """Return the names of DualCor and its seven baselines."""
    return list(MAIN.rows)


@cache
def row_names() -> tuple[str, ...]:
    """Return the names of all the paper's models and variants, in its order."""
    return tuple(dict.fromkeys(name for table in _SCORE_TABLES for name in table.rows))


def model_label(name: str, adapter: str, members: int = 1) -> str:
    """Return a model's name for display, marked if it is this project's own or an ensemble."""
    marks = ["this project's own"] if adapter == _OWN_MODEL else []
    marks += [f"ensemble of {members}"] if members > 1 else []
    return f"{name} ({', '.join(marks)})" if marks else name


@cache
def _read(name: str) -> dict[str, Any]:
    file = files("ece_experiments") / "published" / f"{name}.yaml"
    return parse_yaml(file.read_text(encoding="utf-8"), file.name)
