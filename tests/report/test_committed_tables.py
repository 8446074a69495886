"""The committed tables, and the README's table, must match the reference results."""

import re

import matplotlib

from ece_bench.report import paper
from ece_bench.report.groups import read_groups
from ece_bench.report.model_row import F1
from ece_bench.report.tables.layout import mean_and_deviation
from tests.report.committed_tables import PAPER_TABLES, RESULTS, ROOT, TABLES, expected_files

REMAKE = "run `make tables`"


def test_committed_tables_and_figures_are_what_report_makes():
    expected = expected_files()
    assert {f"paper/{name}.md" for name in PAPER_TABLES} <= set(expected)
    files = (path for path in TABLES.rglob("*") if path.is_file())
    stored = {path.relative_to(TABLES).as_posix(): path.read_bytes() for path in files}
    assert set(stored) == set(expected), REMAKE
    differing = [name for name in expected if expected[name] != stored[name]]
    if f"matplotlib=={matplotlib.__version__}\n" not in (ROOT / "constraints.txt").read_text():
        # Another matplotlib version writes different bytes for the same figure.
        differing = [name for name in differing if not name.endswith(".svg")]
    assert not differing, REMAKE


def test_links_to_committed_tables_lead_to_files():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        text = page.read_text(encoding="utf-8")
        for target in re.findall(r"\]\(([./]*results/tables[^)#]*)", text):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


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
