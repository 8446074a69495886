"""The committed tables, and the README's table, must match the reference results."""

import base64
import gzip
import html
import json
import re
from urllib.parse import unquote

import matplotlib

from ece_bench.data import load_dataset
from ece_bench.report import paper
from ece_bench.report.groups import read_groups
from ece_bench.report.model_row import F1
from ece_bench.report.tables.layout import mean_and_deviation
from ece_bench.results.reading import read_cells
from tests.report.committed_tables import PAGE, PAPER_TABLES, RESULTS, ROOT, TABLES, expected_files

REMAKE = "run `make tables`"
MAX_PAGE_BYTES = 2_000_000


def unpacked(page):
    """The page with its compressed tables as text, since their bytes depend on the zlib."""
    return re.sub(
        rb'(?<=id="copies">)[^<]+', lambda found: gzip.decompress(base64.b64decode(found[0])), page
    )


def test_committed_tables_and_figures_are_what_report_makes():
    expected = expected_files()
    assert {f"paper/{name}.md" for name in PAPER_TABLES} <= set(expected)
    files = (path for path in TABLES.rglob("*") if path.is_file())
    stored = {path.relative_to(TABLES).as_posix(): path.read_bytes() for path in files}
    assert set(stored) == set(expected), REMAKE
    for each in (expected, stored):
        each[PAGE] = unpacked(each[PAGE])
        if f"matplotlib=={matplotlib.__version__}\n" not in (ROOT / "constraints.txt").read_text():
            # Another matplotlib version writes different bytes for the same figure.
            each[PAGE] = re.sub(rb'src="data:[^"]*"', b"", each[PAGE])
            each |= {name: b"" for name in each if name.endswith(".svg")}
    assert not [name for name in expected if expected[name] != stored[name]], REMAKE


def test_the_committed_page_is_small():
    assert (TABLES / PAGE).stat().st_size < MAX_PAGE_BYTES


def test_the_committed_page_holds_no_corpus_text(shared_data):
    page = unquote(html.unescape(unpacked((TABLES / PAGE).read_bytes()).decode()))
    assert 'id="data">[]<' in page
    for name in {cell.record.data.name for cell in read_cells(RESULTS)}:
        # A few texts are a word or two, which the page may well hold.
        for text in (e.text for e in load_dataset(name).test if len(e.text) > 20):
            assert text not in page and json.dumps(text)[1:-1] not in page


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
