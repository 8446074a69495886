"""Building one table of chosen rows, as `ece-bench table` does."""

import re
from collections.abc import Sequence
from pathlib import Path

from ece_bench.errors import InputError, unknown_name
from ece_bench.metrics import PAPER_METRICS
from ece_bench.report import marks, paper
from ece_bench.report.analysis import Analysis
from ece_bench.report.groups import Group
from ece_bench.report.model_row import ModelRow
from ece_bench.report.selection import StoredRow, select_rows, split_rows, stored_rows
from ece_bench.report.tables.chosen import chosen_table
from ece_bench.report.tables.event_types import type_table
from ece_bench.report.tables.score_columns import metrics_of, parse_metrics
from ece_bench.report.tables.table import Table
from ece_bench.results.identity import data_differences
from ece_bench.results.reference import default_results_folder

_BREAKDOWNS = ("subset", "type")
_PUBLISHED = "published/"


def build_table(
    rows: str | Sequence[str],
    folder: str | Path | None = None,
    *,
    dataset: str | Path | None = None,
    metrics: Sequence[str] | None = None,
    scorer: str | None = None,
    published: bool = False,
    reference: str | None = None,
    test: str | None = None,
    by: str | None = None,
    name: str | None = None,
) -> Table:
    """Build one table of test scores, for `render_table`.

    Args:
        rows: Each is `name` or `name=Label`. A name may be qualified, as in `strong/pair-first`,
            `reference/dualcor` or `published/dualcor-macbert`. One string lists them, as `--rows`.
        folder: Results to look in before the reference results. Default: where `run` writes.
        dataset: A name or path. Default: the dataset of the rows in `folder`, else ECE-CCKS.
        metrics: Such as `pair` (its F1), `pair.p`, `pair.r` or `pair.all`. Default: every F1
            (on ECE-CCKS, those of EAE, CET and ECE), or the main metric's alone with `by`.
        scorer: Default: `released` beside published figures, else `strict`.
        published: Add the published figures of the chosen models, or else of all models.
        reference: The row that the others are tested against. Default: DualCor, else the first.
        test: `wilcoxon` or `bootstrap`. Default: Wilcoxon's for each row that has enough seeds.
        by: `subset` (texts with one gold pair and with several) or `type` (event types).
        name: The table's name in a CSV and in its LaTeX label. Default: `results`.

    Example:
        >>> table = build_table(["casece", "dualcor", "mine=Ours"], "results", published=True)
        >>> print(render_table(table, "latex"))
    """
    for kind, value, known in (("test", test, marks.TESTS), ("breakdown", by, _BREAKDOWNS)):
        if value is not None and value not in known:
            raise unknown_name(kind, value, known)
    name = name or (f"results-by-{by}" if by else "results")
    if not re.fullmatch(r"[\w.:-]+", name, re.ASCII):
        raise InputError(f"A table's name takes only letters, digits and . : - _, not {name!r}.")
    if folder is None and default_results_folder().is_dir():
        folder = default_results_folder()
    stored = stored_rows(None if folder is None else Path(folder))
    rows = split_rows(rows, stored) if isinstance(rows, str) else rows
    measured = [row for row in rows if not row.startswith(_PUBLISHED)]
    if not measured:
        raise InputError("Name at least one row of results, as in --rows dualcor,casece.")
    group = _as_group(select_rows(measured, stored, dataset), Path(folder or ""), name)

    every = PAPER_METRICS if group.is_paper_corpus else group.metrics
    scores = parse_metrics(metrics or ([group.data.main_metric] if by else every))

    named = [row.removeprefix(_PUBLISHED) for row in rows if row.startswith(_PUBLISHED)]
    theirs = _published_rows(group.rows, published, named, by)
    if theirs:
        _check_published_data(group, stored)
    scorer = scorer or (paper.SCORER if theirs else "strict")
    if scorer not in group.scorers:
        raise unknown_name("scorer for these results", scorer, group.scorers)
    reference = _reference_name(reference, group.rows)
    analysis = Analysis(group, scorer, reference, test, metrics_of(scores))
    if by == "type":
        return type_table(analysis, scores)
    return chosen_table(analysis, scores, by == "subset", theirs)


def _as_group(rows: Sequence[ModelRow], folder: Path, name: str) -> Group:
    profiles = {row.records[0].profile for row in rows}
    profile = profiles.pop() if len(profiles) == 1 else ""
    return Group(name, "", folder, rows[0].records[0].data, profile, "test", tuple(rows))


def _published_rows(
    rows: Sequence[ModelRow], of_rows: bool, named: Sequence[str], by: str | None
) -> dict[str, str]:
    """Return the published rows to show, each with the label that the user gave it, if any."""
    if by == "type" and (of_rows or named):
        raise InputError(f"{paper.CITATION} published no scores by type.")
    known = paper.published_rows(by == "subset")
    labels = {name.strip(): label.strip() for name, _, label in (n.partition("=") for n in named)}
    for name in labels:
        if name not in known:
            raise unknown_name("published row", name, known)
    models = [row.model for row in rows if row.in_paper and row.model in known]
    models = models or [name for name in paper.main_models() if name in known]
    return dict.fromkeys(models if of_rows else [], "") | labels


def _check_published_data(group: Group, stored: Sequence[StoredRow]) -> None:
    if group.data.name != paper.DATASET:
        raise InputError(
            f"{paper.CITATION} published figures for {paper.DATASET}, not {group.dataset}."
        )
    for row in stored:
        is_standard = row.is_reference and paper.MAIN.experiment in row.qualifiers
        if is_standard and row.data.name == paper.DATASET:
            if data_differences(row.data, group.data):
                raise InputError(
                    f"These rows were run on another version of {paper.DATASET} than the "
                    "published figures, so they cannot share a table."
                )
            return


def _reference_name(reference: str | None, rows: Sequence[ModelRow]) -> str | None:
    """Return the name of the row that has this name, or else this label or model."""
    if reference is None:
        return None
    found = [row.name for row in rows if row.name == reference]
    found = found or [row.name for row in rows if reference in (row.label, row.model)]
    if len(found) != 1:
        names = ", ".join(found or [row.name for row in rows])
        raise InputError(f"The reference {reference!r} must name one of the rows: {names}.")
    return found[0]
