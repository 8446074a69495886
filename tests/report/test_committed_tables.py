from pathlib import Path

import pytest

from ece_bench.report import build_report, write_report

RESULTS = Path(__file__).parents[2] / "results"
TABLES = RESULTS / "tables"
REMAKE = "ece-bench report --out results/tables --format markdown --format latex"


def texts(folder):
    return {
        path.name: path.read_text(encoding="utf-8")
        for path in folder.iterdir()
        if path.suffix in (".md", ".tex")
    }


@pytest.mark.skipif(not TABLES.is_dir(), reason="results/tables has not been made yet")
def test_committed_tables_are_what_report_makes(tmp_path):
    # `make demo` leaves its cells in results/demo, which git ignores.
    runs = tmp_path / "results"
    runs.mkdir()
    for path in RESULTS.iterdir():
        if path.name != "demo":
            (runs / path.name).symlink_to(path)
    write_report(build_report(runs), tmp_path / "made", ["markdown", "latex"], figures=False)
    assert texts(TABLES) == texts(tmp_path / "made"), f"empty results/tables and run: {REMAKE}"
