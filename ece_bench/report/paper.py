"""All that reports know about the DualCor paper: its tables, models and published scores.

The published numbers are read from `experiments/published`.
"""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from ece_bench.config.yaml_file import parse_yaml

CITATION = "Cui et al. (2022)"
DATASET = "ece-ccks"
# The scorer that the published scores were computed with.
SCORER = "released"
# The model that the others are tested against by default.
REFERENCE_MODEL = "dualcor"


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
        return read_published(f"table{self.number}")["rows"]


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


def published_rows(by_subset: bool = False) -> dict[str, dict[str, Any]]:
    """Return every published test row by name. DualCor's overall scores are those of Table 1."""
    return SUBSETS.rows if by_subset else ABLATION_TEST.rows | ENCODERS.rows | MAIN.rows


def encoder(name: str = REFERENCE_MODEL) -> str:
    """Describe the encoder behind a published row."""
    return f"{read_published('table5')['encoders'].get(name, 'BERT-base')}, fine-tuned"


def setting(experiment: str) -> dict[str, Any]:
    """Return the profile values that the paper holds fixed in this experiment, by dotted key."""
    varied = "encoder.name" if experiment == ENCODERS.experiment else None
    return {key: value for key, value in read_published("setting").items() if key != varied}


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


@cache
def read_published(name: str) -> dict[str, Any]:
    """Return the contents of a file in `experiments/published`."""
    file = files("ece_experiments") / "published" / f"{name}.yaml"
    return parse_yaml(file.read_text(encoding="utf-8"), file.name)
