"""Properties of the significance marks, on seeded random systems."""

import numpy as np
import pytest

from ece_bench import stats
from ece_bench.metrics import PAPER_METRICS
from ece_bench.report.marks import TESTS, choose_test, find_marks
from tests.report.factory import draw_counts


def system(random, skill, seeds=7):
    return {seed: draw_counts(random, np.full(30, skill)) for seed in range(seeds)}


@pytest.mark.parametrize("test", TESTS)
@pytest.mark.parametrize("seed", range(6))
def test_marks_follow_the_significance_tables_p_and_gap(test, seed):
    random = np.random.RandomState(seed)
    counts = {"a": system(random, 0.5), "b": system(random, random.uniform(0.3, 0.7))}
    counts["copy"] = counts["a"]
    gaps = stats.differences(*stats.multi_bootstrap([counts["a"], counts["b"]]))
    marks = find_marks(counts, PAPER_METRICS, "a", {"b": test, "copy": test})
    assert {key: mark.better for key, mark in marks.items()} == {
        ("b", metric): gap.mean < 0
        for metric, gap in gaps.items()
        if getattr(gap, f"{test}_p") < stats.ALPHA
    }


def test_wilcoxons_direction_is_that_of_the_common_seeds():
    random = np.random.RandomState(0)
    counts = {"a": system(random, 0.4, 6), "b": system(random, 0.05, 30) | system(random, 0.8, 6)}
    assert find_marks(counts, PAPER_METRICS, "a", {"b": "wilcoxon"})["b", "ece"].better


@pytest.mark.parametrize(
    ("seeds", "requested", "expected"),
    [
        (range(6), None, "wilcoxon"),
        (range(1, 9), None, "bootstrap"),
        (range(5), "wilcoxon", None),
        (range(6), "bootstrap", "bootstrap"),
        (range(1), None, None),
        (range(1), "bootstrap", None),
    ],
)
def test_the_choice_of_test(seeds, requested, expected):
    assert choose_test(range(6), seeds, requested) == expected
