"""The files committed in `results/tables`. `make tables` runs this module to remake them."""

import shutil
from pathlib import Path

from ece_bench.report import build_report
from ece_bench.report.figures import plots
from ece_bench.report.page import build_page
from ece_bench.report.render.html import to_html
from ece_bench.report.render.latex import to_latex
from ece_bench.report.render.text import to_markdown

ROOT = Path(__file__).parents[2]
RESULTS = ROOT / "results"
TABLES = RESULTS / "tables"

PAPER_TABLES = (
    "table1-compact-main",
    "table1-compact-published",
    "table1-compact-significance",
    "table1-compact-subsets",
    "table1-compact-published-subsets",
    "table1-paper-main",
    "table1-paper-published",
    "table1-paper-published-subsets",
    "ablation-compact-main",
    "ablation-compact-published",
    "ablation-compact-significance",
    "ablation-compact-dev-main",
    "ablation-compact-dev-published",
    "speed",
)
README_FIGURE = "table1-compact-figure-intervals"
PAGE = "leaderboard/index.html"


def expected_files() -> dict[str, bytes]:
    """Return what the reference results give for each file, by path inside `results/tables`."""
    chapters = build_report(RESULTS)
    page = build_page(chapters)
    files = {PAGE: to_html(page).encode()}
    for corpus in page.corpora:
        files[f"leaderboard/{corpus.name}.md"] = to_markdown(corpus.rankings[0].table).encode()
    for chapter in chapters:
        for table in chapter.tables:
            if table.name in ("corpora", "table1-compact-pairs"):
                files[f"leaderboard/{table.name}.md"] = to_markdown(table).encode()
            if table.name in PAPER_TABLES:
                files[f"paper/{table.name}.md"] = to_markdown(table).encode()
                files[f"paper/latex/{table.name}.tex"] = to_latex(table).encode()
        if chapter.analysis:
            main = chapter.tables[0]
            files[f"leaderboard/{main.name}.md"] = to_markdown(main).encode()
        for plot in plots(chapter):
            if plot.name == README_FIGURE:
                files[f"leaderboard/{plot.name}.svg"] = plot.render("svg")
    return files


def remake() -> None:
    """Replace everything in `results/tables` with the expected files."""
    files = expected_files()
    shutil.rmtree(TABLES, ignore_errors=True)
    for name, content in files.items():
        (TABLES / name).parent.mkdir(parents=True, exist_ok=True)
        (TABLES / name).write_bytes(content)


if __name__ == "__main__":
    remake()
