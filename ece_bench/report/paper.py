"""What the paper publishes, read from `experiments/published`."""

from functools import cache
from importlib.resources import files
from typing import Any

from ece_bench.config.yaml_file import parse_yaml

DATASET = "ece-ccks"
REFERENCE = "dualcor"
# The paper's table of scores for each built-in experiment and split.
SCORE_TABLES = {
    ("table1", "test"): 1,
    ("ablation", "dev"): 2,
    ("encoders", "test"): 5,
    ("ablation", "test"): 7,
}
SPEED_TABLE = 4
SUBSET_TABLE = 6
TITLES = {
    1: "Overall results",
    2: "Ablation on dev",
    4: "Parameters and speed",
    5: "Encoders",
    6: "ECE on Single and Multi texts",
    7: "Ablation on test",
}


def is_main(experiment: str, split: str) -> bool:
    """Whether these results are the counterpart of Tables 1 and 6 and Figure 4."""
    return SCORE_TABLES.get((experiment, split)) == 1


@cache
def _read(name: str) -> dict[str, Any]:
    file = files("ece_experiments") / "published" / f"{name}.yaml"
    return parse_yaml(file.read_text(encoding="utf-8"), file.name)


def published(table: int) -> dict[str, dict[str, Any]]:
    """The rows of one of the paper's tables, by this project's names for them."""
    return _read(f"table{table}")["rows"]


def published_setting() -> dict[str, Any]:
    return _read("setting")


def main_models() -> list[str]:
    """DualCor and its seven baselines."""
    return list(published(1))


@cache
def row_names() -> tuple[str, ...]:
    """Every row that the paper has, in its order."""
    return tuple(dict.fromkeys(name for n in SCORE_TABLES.values() for name in published(n)))
