"""Choosing the tables that a results folder gives, and arranging them in chapters."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ece_bench.config.loading import built_in, load_experiment
from ece_bench.errors import InputError, unknown_name
from ece_bench.report import paper
from ece_bench.report.analysis import Analysis
from ece_bench.report.groups import Group, read_groups
from ece_bench.report.leaderboard import find_boards
from ece_bench.report.studies import Study, find_studies
from ece_bench.report.tables.corpora import corpora_table
from ece_bench.report.tables.cost import cost_table
from ece_bench.report.tables.coverage import coverage_table
from ece_bench.report.tables.errors import confusion_table, error_table
from ece_bench.report.tables.published import published_subset_table, published_table
from ece_bench.report.tables.scores import (
    main_table,
    overlap_table,
    pair_table,
    scorer_table,
    subset_table,
)
from ece_bench.report.tables.significance import significance_tables
from ece_bench.report.tables.speed import speed_table
from ece_bench.report.tables.studies import grid_table, study_table
from ece_bench.report.tables.table import Table
from ece_bench.results.speed import SPEED_FILE, read_speed

ALL_CORPORA = "All corpora"


@dataclass(frozen=True)
class Chapter:
    """A titled part of a report. An experiment's chapter starts with its main table."""

    title: str
    tables: list[Table]
    # The data for the chapter's figures, if it has any.
    analysis: Analysis | None = None
    study: Study | None = None


def build_report(
    folder: str | Path, scorer: str = "strict", reference: str | None = None
) -> list[Chapter]:
    """Build the tables of all results under `folder`: a chapter per experiment and profile.

    `reference` names the row that the others are tested against.
    """
    folder = Path(folder)
    groups = [_with_planned_rows(group) for group in read_groups(folder)]
    groups.sort(key=lambda group: not paper.is_main(group.experiment))
    has_speed = (folder / SPEED_FILE).is_file()
    if not groups and not has_speed:
        raise InputError(f"{folder}: holds no finished cells. `ece-bench run` makes them.")
    scorers = {"strict", *(name for group in groups for name in group.scorers)}
    if scorer not in scorers:
        raise unknown_name("scorer for these results", scorer, scorers)
    models = {row.name for group in groups for row in group.finished_rows}
    if reference is not None and reference not in models:
        raise unknown_name("reference", reference, models)

    chapters = [_chapter(group, scorer, reference) for group in groups]
    if across := corpora_table(find_boards(c.analysis for c in chapters if c.analysis)):
        chapters.append(Chapter(ALL_CORPORA, [across]))
    for study in find_studies(groups, scorer):
        table = study_table(study)
        chapters.append(Chapter(f"{study.whole.experiment}: {table.title}", [table], study=study))
    if has_speed:
        chapters.append(Chapter("Speed", [speed_table(read_speed(folder / SPEED_FILE))]))
    return [
        *chapters,
        Chapter(f"The tables of {paper.CITATION}", [coverage_table(groups, has_speed)]),
    ]


def _with_planned_rows(group: Group) -> Group:
    """Add an empty row for each model of a built-in experiment that was not run."""
    if group.experiment not in built_in("experiment"):
        return group
    planned = load_experiment(group.experiment).models
    return group.with_models(row.name or row.adapter for row in planned)


def _by_split(group: Group) -> Iterator[Group]:
    """Yield the group on each split to report, test first."""
    dev_in_paper = ["dev"] if paper.score_table(group.experiment, "dev") else []
    for split in dict.fromkeys([*group.splits(), *dev_in_paper]):
        name = f"{group.name}-dev" if split == "dev" else group.name
        if (on_split := group.on_split(split)).finished_rows:
            yield replace(on_split, name=name)


def _chapter(group: Group, scorer: str, reference: str | None) -> Chapter:
    if scorer not in group.scorers:
        note = f"This dataset has no {scorer} scorer, so its tables use strict."
        group, scorer = replace(group, notes=(*group.notes, note)), "strict"
    analyses = [Analysis(on_split, scorer, reference) for on_split in _by_split(group)]
    # The first split gets every table; a second gets only its main and published tables.
    first = analyses[0]
    tables = [*map(main_table, analyses), *_detail_tables(first)]
    if grid := grid_table(group, scorer):
        tables.insert(1, grid)
    if group.data.name == paper.DATASET and paper.SCORER in group.scorers:
        tables += [published_table(analysis.group) for analysis in analyses]
        if paper.is_main(group.experiment, first.group.split):
            tables.append(published_subset_table(first))
    return Chapter(f"{group.experiment}: {group.dataset}, {group.profile}", tables, first)


def _detail_tables(analysis: Analysis) -> Iterator[Table]:
    if analysis.group.is_paper_corpus:
        yield pair_table(analysis)
    if analysis.others:
        yield from significance_tables(analysis)
    yield subset_table(analysis)
    if analysis.overlap_subsets["Shared"].any():
        yield overlap_table(analysis)
    yield error_table(analysis)
    yield confusion_table(analysis)
    yield cost_table(analysis.group)
    if "released" in analysis.group.scorers:
        yield scorer_table(analysis.group)
