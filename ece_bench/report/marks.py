"""Significance marks: which test each row gets, what it finds, and the note that explains it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ece_bench import stats
from ece_bench.report.model_row import F1

WILCOXON, BOOTSTRAP = "wilcoxon", "bootstrap"
TESTS = {WILCOXON: "Wilcoxon signed-rank test", BOOTSTRAP: "bootstrap over texts and seeds"}
BETTER, WORSE = "↑", "↓"

# Seed -> [texts, metrics, (tp, fp, fn)]
SeedCounts = Mapping[int, np.ndarray]


@dataclass(frozen=True)
class Mark:
    """A significant difference in F1 from the reference row."""

    better: bool
    test: str

    @property
    def symbol(self) -> str:
        """An arrow up for better, and down for worse."""
        return BETTER if self.better else WORSE


def choose_test(
    reference_seeds: Collection[int], seeds: Collection[int], requested: str | None = None
) -> str | None:
    """Return the first test that these seeds allow, of the requested one or else of TESTS."""
    possible = {
        WILCOXON: len({*reference_seeds} & {*seeds}) >= stats.seeds_needed(),
        # With one seed, the bootstrap resamples only texts, and gives too many false positives.
        BOOTSTRAP: min(len(reference_seeds), len(seeds)) > 1,
    }
    return next((test for test in TESTS if possible[test] and requested in (None, test)), None)


def find_marks(
    counts: Mapping[str, SeedCounts],
    metrics: Sequence[str],
    reference: str,
    tests: Mapping[str, str | None],
) -> dict[tuple[str, str], Mark]:
    """Test each row of `tests` against the reference. Return the marks by row name and metric."""
    marks = {}
    for name in (name for name, test in tests.items() if test == WILCOXON):
        common = [seed for seed in counts[name] if seed in counts[reference]]
        gaps = np.array([_f1(counts[name][s]) - _f1(counts[reference][s]) for s in common])
        for metric, by_seed in zip(metrics, gaps.T, strict=True):
            if not np.isnan(by_seed).any() and stats.wilcoxon(by_seed) < stats.ALPHA:
                marks[name, metric] = Mark(bool(stats.signed_ranks(by_seed).sum() > 0), WILCOXON)
    if resampled := [name for name, test in tests.items() if test == BOOTSTRAP]:
        first, *others = stats.multi_bootstrap([counts[name] for name in (reference, *resampled)])
        for name, other in zip(resampled, others, strict=True):
            for metric, gap in stats.differences(first, other, metrics).items():
                if gap.bootstrap_p < stats.ALPHA:
                    marks[name, metric] = Mark(gap.mean < 0, BOOTSTRAP)
    return marks


def mark_notes(
    reference: str, tests: Mapping[str, str | None], requested: str | None = None
) -> list[str]:
    """Explain the marks. `reference` and the keys of `tests` are the rows' labels."""
    rows = {test: [row for row in tests if tests[row] == test] for test in (*TESTS, None)}
    # The commoner test comes first, and needs no list of rows.
    used = sorted((test for test in TESTS if rows[test]), key=lambda test: -len(rows[test]))
    notes = []
    if used:
        exceptions = [f"for {', '.join(rows[test])}, {TESTS[test]}" for test in used[1:]]
        notes.append(
            f"{BETTER}/{WORSE}: F1 better/worse than {reference} at unadjusted p < {stats.ALPHA} "
            f"({'; '.join([TESTS[used[0]], *exceptions])})."
        )
    if rows[None]:
        needs = (
            f"Wilcoxon's test needs {stats.seeds_needed()} common seeds"
            if requested == WILCOXON
            else "A test needs 2 seeds of each model"
        )
        untested = f"{', '.join(rows[None])} cannot be" if used else "no row is"
        notes.append(f"{needs}, so {untested} marked.")
    return notes


def _f1(counts: np.ndarray) -> np.ndarray:
    return stats.known_scores(counts.sum(axis=0))[:, F1]
