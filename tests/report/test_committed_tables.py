"""results/tables and the README's table are what the committed runs give."""

import re
from pathlib import Path

import matplotlib

from ece_bench.report import build_report, paper, write_report
from ece_bench.report.groups import read_groups
from ece_bench.report.model_row import F1
from ece_bench.report.tables.layout import mean_and_deviation

ROOT = Path(__file__).parents[2]
RESULTS = ROOT / "results"
REMAKE = "remake results/tables as docs/reports.md says"


def test_committed_tables_and_figures_are_what_report_makes(tmp_path):
    made = write_report(build_report(RESULTS), tmp_path, ["markdown", "latex"])
    stored = {path.name: path.read_bytes() for path in (RESULTS / "tables").iterdir()}
    assert set(stored) == {path.name for path in made}, REMAKE
    differing = [path for path in made if path.read_bytes() != stored[path.name]]
    if f"matplotlib=={matplotlib.__version__}\n" not in (ROOT / "constraints.txt").read_text():
        # Another version draws the same figure in other bytes.
        differing = [path for path in differing if path.suffix in (".md", ".tex")]
    assert not [path.name for path in differing], REMAKE


def test_the_readme_has_the_committed_scores():
    (group,) = read_groups(RESULTS / "table1" / "compact")
    expected = {}
    for row in group.finished_rows:
        ours = map(mean_and_deviation, row.scores("test", "released")[..., F1].T)
        theirs = f"{paper.MAIN.rows[row.name]['ece']['f1']:.2f}" if row.in_paper else ""
        expected[row.name] = [*(entry.text + entry.suffix for entry in ours), theirs]
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    shown = {
        name: [cell.strip() for cell in cells.split("|")]
        for name, cells in re.findall(r"^\| `([\w-]+)`[^|]*\|(.*)\|$", readme, re.MULTILINE)
    }
    assert shown == expected
