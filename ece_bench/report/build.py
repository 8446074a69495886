"""Which tables a results folder gives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ece_bench.config.loading import built_in, load_experiment
from ece_bench.errors import InputError, unknown_name
from ece_bench.report import error_tables, paper, published_tables, score_tables
from ece_bench.report.analysis import Analysis
from ece_bench.report.cost_table import cost_table
from ece_bench.report.grouping import read_groups
from ece_bench.report.results import Group, Row
from ece_bench.report.significance import significance_table
from ece_bench.report.speed_table import speed_table
from ece_bench.report.table import NOT_RUN, Column, Entry, Section, Table
from ece_bench.results.speed import SPEED_FILE, read_speed


@dataclass(frozen=True)
class Chapter:
    title: str
    tables: list[Table]
    # What its figures are drawn from, if it has any.
    analysis: Analysis | None = None


def build_report(
    folder: str | Path, scorer: str = "strict", reference: str | None = None
) -> list[Chapter]:
    """The tables of all results under `folder`: a chapter for each experiment and profile."""
    folder = Path(folder)
    groups = [_with_planned_rows(group) for group in read_groups(folder)]
    groups.sort(key=lambda group: not paper.is_main(group.experiment, "test"))
    has_speed = (folder / SPEED_FILE).is_file()
    if not groups and not has_speed:
        raise InputError(f"{folder}: holds no finished cells. `ece-bench run` makes them.")
    scorers = {"strict", *(name for group in groups for name in group.scorers)}
    if scorer not in scorers:
        raise unknown_name("scorer for these results", scorer, scorers)
    models = {row.name for group in groups for row in group.run}
    if reference is not None and reference not in models:
        raise unknown_name("reference", reference, models)

    chapters = [_chapter(group, scorer, reference) for group in groups]
    if has_speed:
        chapters.append(Chapter("Speed", [speed_table(read_speed(folder / SPEED_FILE))]))
    return [*chapters, Chapter("The paper's tables", [_coverage(groups, has_speed)])]


def _with_planned_rows(group: Group) -> Group:
    """A built-in experiment also has rows for the models that were not run."""
    if group.experiment not in built_in("experiment"):
        return group
    planned = load_experiment(group.experiment).models
    return group.with_rows(Row(row.name or row.adapter) for row in planned)


def _splits(group: Group) -> list[str]:
    """The first is the one that the chapter is about; another adds its scores only."""
    in_paper = ["dev"] if (group.experiment, "dev") in paper.SCORE_TABLES else []
    return list(dict.fromkeys([*group.splits(), *in_paper]))


def _chapter(group: Group, scorer: str, reference: str | None) -> Chapter:
    if scorer not in group.scorers:
        note = f"This dataset has no {scorer} scorer, so its tables use strict."
        group, scorer = replace(group, notes=(*group.notes, note)), "strict"
    views = [group.on(split) for split in _splits(group)]
    views = [replace(v, name=f"{v.name}-dev") if v.split == "dev" else v for v in views]
    analyses = [Analysis(view, scorer, reference) for view in views]
    tables = [*map(score_tables.main_table, analyses), *_details(analyses[0])]
    if group.data.name == paper.DATASET and "released" in group.scorers:
        tables += map(published_tables.published_table, analyses)
        if paper.is_main(group.experiment, views[0].split):
            tables.append(published_tables.published_subset_table(analyses[0]))
    dataset = group.facts(scorer)["dataset"]
    return Chapter(f"{group.experiment}: {dataset}, {group.profile}", tables, analyses[0])


def _details(analysis: Analysis) -> Iterator[Table]:
    if analysis.others:
        yield significance_table(analysis)
    yield score_tables.subset_table(analysis)
    if analysis.overlap_subsets["Shared"].any():
        yield score_tables.overlap_table(analysis)
    yield error_tables.error_table(analysis)
    yield error_tables.confusion_table(analysis)
    yield cost_table(analysis.group)
    if "released" in analysis.group.scorers:
        yield score_tables.scorer_table(analysis.group)


def _coverage(groups: Sequence[Group], has_speed: bool) -> Table:
    """Each table of the paper: how much of it was run, and the command that runs it."""
    sources = {table: source for source, table in paper.SCORE_TABLES.items()}
    sources[paper.SUBSET_TABLE] = sources[1]
    lines = {paper.SPEED_TABLE: [Entry("run") if has_speed else NOT_RUN, Entry("ece-bench speed")]}
    for table, (experiment, split) in sources.items():
        views = [group.on(split) for group in groups if group.experiment == experiment]
        done = "; ".join(
            "{} of {} models on {dataset}, {profile}".format(len(v.run), len(v.rows), **v.facts(""))
            for v in views
            if v.run
        )
        lines[table] = [Entry(done) if done else NOT_RUN, Entry(f"ece-bench run {experiment}")]
    rows = [[Entry(f"Table {n}: {paper.TITLES[n]}"), *lines[n]] for n in sorted(lines)]
    columns = [Column(label, is_text=True) for label in ("In the paper", "Here", "Command")]
    return Table("coverage", "What was run", columns, [Section("", rows)])
