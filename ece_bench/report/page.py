"""What the HTML page shows: the leaderboards, and each chapter's tables with their figures."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ece_bench.report.analysis import Analysis
from ece_bench.report.browser import browser_data
from ece_bench.report.build import Chapter
from ece_bench.report.figures import plots
from ece_bench.report.leaderboard import find_boards
from ece_bench.report.names import dataset_name, dataset_summary
from ece_bench.report.plot import Plot
from ece_bench.report.tables.leaderboard import headline, leaderboard_table
from ece_bench.report.tables.table import Table


@dataclass(frozen=True)
class Ranking:
    """A corpus's leaderboard under one metric."""

    metric: str
    headline: str
    table: Table


@dataclass(frozen=True)
class Corpus:
    """A dataset on the page, with its leaderboards."""

    name: str
    label: str
    summary: str
    # The main metric's comes first.
    rankings: list[Ranking]


@dataclass(frozen=True)
class Block:
    """A table and the figure beside it, or either alone."""

    table: Table | None
    plot: Plot | None


@dataclass(frozen=True)
class Page:
    """The content of the HTML page."""

    corpora: list[Corpus]
    # Each chapter's title and blocks.
    chapters: list[tuple[str, list[Block]]]
    # For each dataset whose texts were asked for, the data of the error browser.
    texts: list[dict[str, Any]]

    @property
    def tables(self) -> list[Table]:
        """Every table on the page."""
        ranked = [ranking.table for corpus in self.corpora for ranking in corpus.rankings]
        return ranked + [b.table for _, blocks in self.chapters for b in blocks if b.table]


def build_page(chapters: Sequence[Chapter], texts: Sequence[str | Path] = ()) -> Page:
    """Arrange a report for the HTML page, with the test texts of the datasets in `texts`."""
    analyses = [chapter.analysis for chapter in chapters if chapter.analysis]
    browsed = [browser_data(analyses, dataset) for dataset in dict.fromkeys(texts)]
    return Page(
        [_corpus(board) for board in find_boards(analyses)],
        [(_title(chapter), _blocks(chapter)) for chapter in chapters],
        browsed,
    )


def _corpus(board: Analysis) -> Corpus:
    group = board.group
    texts = f"{len(board.counts[group.rows[0].name].ids):,} {group.split} texts"
    return Corpus(
        group.name,
        dataset_name(group.dataset) + ("" if group.split == "test" else f", on {group.split}"),
        "; ".join(filter(None, [dataset_summary(group.data.base_name), texts])),
        [
            Ranking(metric, headline(board, metric), leaderboard_table(board, metric))
            for metric in dict.fromkeys([board.main_metric, *board.metrics])
        ],
    )


def _title(chapter: Chapter) -> str:
    if chapter.analysis is None:
        return chapter.title
    group = chapter.analysis.group
    parts = dict.fromkeys([group.experiment, group.profile])
    return f"{dataset_name(group.dataset)}: {', '.join(p for p in parts if p != group.data.name)}"


def _blocks(chapter: Chapter) -> list[Block]:
    figures = plots(chapter)
    beside = {plot.table: plot for plot in figures}
    blocks = [Block(table, beside.get(table.name)) for table in chapter.tables]
    return blocks + [Block(None, plot) for plot in figures if not plot.table]
