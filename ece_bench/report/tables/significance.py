"""The significance table, which tests a reference model against each other model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ece_bench import stats
from ece_bench.metrics import METRIC_LABELS, PAPER_METRICS
from ece_bench.report import paper
from ece_bench.report.analysis import Analysis
from ece_bench.report.model_row import UNKNOWN, ModelRow
from ece_bench.report.tables import layout
from ece_bench.report.tables.table import (
    NO_VALUE,
    NOT_RUN,
    Column,
    Entry,
    Section,
    Table,
    column_groups,
    number,
)

METRIC_COLUMN = Column("Metric", is_text=True)
DIFFERENCE_COLUMNS = [Column("F1 gap"), *column_groups(["95% interval"], ["low", "high"])]
WILCOXON_NOTE = (
    "Wilcoxon's signed-rank test is exact and two-sided, and pairs the common seeds. A p marked "
    f"as needing more seeds had too few to reach {stats.ALPHA}, so it is not evidence of a tie."
)


def significance_tables(analysis: Analysis) -> list[Table]:
    """Tabulate each model's F1 gap to the reference, with its interval and p-values.

    So that each fits a page, the paper's metrics and those on whole pairs get a table each.
    """
    paper_metrics = [metric for metric in analysis.metrics if metric in PAPER_METRICS]
    pair_metrics = [metric for metric in analysis.metrics if metric not in PAPER_METRICS]
    if analysis.main_metric in PAPER_METRICS:
        return [_table(analysis, paper_metrics), _table(analysis, pair_metrics, "pairs")]
    return [_table(analysis, pair_metrics), _table(analysis, paper_metrics, "arguments")]


def _table(analysis: Analysis, metrics: Sequence[str], subject: str = "") -> Table:
    reference = analysis.reference
    rows = [row for row in analysis.group.rows if row.name != reference.name]
    main = [row for row in rows if row.in_paper and row.name in paper.main_models()]
    rest = [row for row in rows if row not in main]
    notes = [
        f"The gap is {reference.label} minus the model, in points of mean F1.",
        f"The interval and bootstrap p come from {stats.RESAMPLES:,} resamples of texts and seeds.",
        WILCOXON_NOTE,
        "Holm's adjustment is made for each metric within two families, over the rows that have "
        f"a p: the models in {paper.MAIN.label} of {paper.CITATION}, and all others.",
        *analysis.metric_notes(metrics),
    ]
    if any(len(row.cells) == 1 for row in analysis.group.finished_rows):
        notes.append("The bootstrap needs at least 2 seeds of each model.")
    return Table(
        f"{analysis.group.name}-significance" + (subject and f"-{subject}"),
        f"Significance against {reference.label}" + (subject and f", on {subject}"),
        [
            layout.MODEL,
            METRIC_COLUMN,
            *column_groups(["Seeds"], ["run", "common"]),
            *DIFFERENCE_COLUMNS,
            *column_groups(["Bootstrap", "Wilcoxon"], ["p", "Holm"]),
        ],
        [
            Section(layout.PAPER_SECTION, _family_lines(analysis, main, metrics)),
            Section(layout.OTHER_MODELS_SECTION, _family_lines(analysis, rest, metrics)),
        ],
        analysis.group.metadata(analysis.scorer),
        [*notes, *analysis.group.notes],
    )


def difference_entries(difference: stats.Difference) -> list[Entry]:
    """Return the entries for DIFFERENCE_COLUMNS."""
    return [number(value, "+z.2f") for value in (difference.mean, difference.low, difference.high)]


def p_entry(p: float, remark: str = "") -> Entry:
    """Return an entry with a p-value, in scientific notation if it is below 0.0001."""
    return number(p, ".4f" if p >= 1e-4 else ".1e", remark)


def p_phrase(p: float) -> str:
    """Return a p-value for running text, such as "p = 0.031"."""
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def wilcoxon_entry(p: float | None, seeds: int, comparisons: int = 1) -> Entry:
    """Return an entry with a Wilcoxon p-value, with a remark if there were too few seeds."""
    needed = stats.seeds_needed(comparisons)
    if p is None:
        return replace(NO_VALUE, remark=f"needs {needed} seeds")
    return p_entry(p, f"needs {needed} seeds" if seeds < needed and p >= stats.ALPHA else "")


def _family_lines(
    analysis: Analysis, rows: Sequence[ModelRow], metrics: Sequence[str]
) -> list[list[Entry]]:
    """Return a line for each row and metric, with Holm's adjustment made across `rows`."""
    tests = {row.name: analysis.differences[row.name] for row in rows if row.cells}
    # With one seed, the bootstrap resamples only texts, and gives too many false positives.
    multi_seed = [
        row.name for row in rows if min(len(row.cells), len(analysis.reference.cells)) > 1
    ]
    wilcoxon, bootstrap = {}, {}
    for metric in metrics:
        known = {
            name: by_metric[metric] for name, by_metric in tests.items() if metric in by_metric
        }
        wilcoxon[metric] = _holm({name: test.wilcoxon_p for name, test in known.items()})
        bootstrap[metric] = _holm(
            {n: test.bootstrap_p for n, test in known.items() if n in multi_seed}
        )
    lines = []
    for row in rows:
        if not row.cells:
            lines.append([layout.model_entry(row), Entry("all"), *[number(0, "d")] * 2, NOT_RUN])
        for metric in metrics if row.cells else ():
            start = [
                layout.model_entry(row),
                Entry(METRIC_LABELS[metric]),
                number(len(row.cells), "d"),
            ]
            if (test := tests[row.name].get(metric)) is None:
                lines.append([*start, NO_VALUE, Entry(UNKNOWN)])
                continue
            family = wilcoxon[metric]
            gap, *interval = difference_entries(test)
            if row.name in multi_seed:
                resampled = [
                    *interval,
                    *map(p_entry, (test.bootstrap_p, bootstrap[metric][row.name])),
                ]
            else:
                resampled = [NO_VALUE] * 4
            lines.append(
                [
                    *start,
                    number(test.common_seeds, "d"),
                    gap,
                    *resampled,
                    wilcoxon_entry(test.wilcoxon_p, test.common_seeds),
                    wilcoxon_entry(family.get(row.name), test.common_seeds, max(1, len(family))),
                ]
            )
    return lines


def _holm(p_values: Mapping[str, float | None]) -> dict[str, float]:
    """Adjust the p-values, by row name, leaving out rows that have none."""
    family = {name: p for name, p in p_values.items() if p is not None}
    return dict(zip(family, stats.holm(list(family.values())), strict=True))
