import csv
import io
import os
import shutil
import subprocess
import sys
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from ece_bench.helpers.escaping import one_line
from ece_bench.report import build_report, render_report, write_report
from ece_bench.report.figures import plots
from ece_bench.report.render.latex import escape_latex
from ece_bench.report.render.text import to_markdown, to_plain
from ece_bench.report.tables.table import Column, Entry, Section, Table
from tests.report.factory import write_row

NAMES = ["my_model 50% & co", "=1+1", "<script>x</script>", r"[é] \input{x} $^~|#`\"--", "*模型*"]
needs_latex = pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs pdflatex, pdftotext"
)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts, self.links = set(), [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for key, value in attributes if key in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    out = tmp_path_factory.mktemp("results")
    for name in ["dualcor", *NAMES]:
        write_row(out, name, 2, texts=16)
    return out


@pytest.fixture(scope="module")
def chapters(results):
    return build_report(results)


@given(st.text(" \\`*_[]()<>&;|~#!:$\n\x1bamp模", min_size=1).filter(str.strip))
def test_markdown_shows_any_text_as_text(text):
    table = Table("t", "T", [Column("A")], [Section("", [[Entry(text)]])])
    page = Page(MarkdownIt().enable(["table", "strikethrough"]).render(to_markdown(table)))
    assert page.tags == {"h3", "table", "thead", "tbody", "tr", "th", "td"}
    assert [shown for shown in page.texts if shown.strip()] == ["T", "A", one_line(text)]
    assert "\x1b" not in to_plain(table)


@given(st.text())
def test_latex_is_printable_ascii(text):
    escaped = escape_latex(text)
    assert escaped.isascii() and escaped.isprintable()


@needs_latex
@pytest.mark.parametrize("packages", ["booktabs", "booktabs,graphicx"])
def test_latex_compiles(chapters, tmp_path, packages):
    files = write_report(chapters, tmp_path, ["latex"], figures=False)
    inputs = "".join(rf"\input{{{file.name}}}" for file in files if file.suffix == ".tex")
    document = rf"\documentclass{{article}}\usepackage{{{packages}}}\begin{{document}}{inputs}"
    (tmp_path / "all.tex").write_text(document + r"\end{document}")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    text = subprocess.check_output(["pdftotext", "all.pdf", "-"], cwd=tmp_path, text=True)
    for shown in ("model 50% & co", "<script>x</script>", r"\input{x}", "*(U+6A21)(U+578B)*"):
        assert shown in text


def test_csv_keeps_numbers_as_numbers_and_formulas_as_text(chapters):
    rows = list(csv.DictReader(io.StringIO(render_report(chapters, "csv"))))
    main = {row["model"]: row for row in rows if row["table"] == "table1-compact-main"}
    assert {*NAMES, "'=1+1"} - set(main) == {"=1+1"}
    assert 0 < float(main["dualcor"]["ece f1 sd"]) < float(main["dualcor"]["ece f1"])
    metadata = [main["dualcor"][key] for key in ("dataset", "profile", "scorer", "seeds")]
    assert metadata == ["ece-ccks", "compact", "strict", "2"]
    assert min(float(row["95% interval low"]) for row in rows if row["95% interval low"]) < 0


def test_page_is_self_contained_and_shows_names_as_text(chapters):
    page = Page(render_report(chapters, "html"))
    assert set(NAMES) <= set(page.texts)
    assert "x" not in page.texts
    assert {link[0] if link[0] == "#" else link[:5] for link in page.links} == {"#", "data:"}


def test_figures_are_stable_and_show_names_as_text(chapters):
    intervals = plots(chapters[0])[0]
    svg = intervals.render("svg")
    assert set(NAMES) <= set(ElementTree.fromstring(svg).itertext())
    assert svg == intervals.render("svg")
    assert intervals.render("pdf") == intervals.render("pdf")


def test_another_process_gives_the_same_bytes_without_torch(results, chapters):
    script = (
        "import sys; sys.modules['torch'] = sys.modules['matplotlib'] = None;"
        "from ece_bench.cli.app import main; main()"
    )
    changed = {"PYTHONHASHSEED": "7", "OMP_NUM_THREADS": "2", "PYTHONIOENCODING": "ascii"}
    printed = subprocess.check_output(
        [sys.executable, "-c", script, "report", results], env=os.environ | changed
    )
    assert printed == render_report(chapters).encode()


def test_out_writes_tables_and_figures_beside_other_files(cli, tmp_path):
    write_row(tmp_path, "dualcor", 1)
    (tmp_path / "notes.md").write_text("mine")
    done = cli("report", tmp_path, "--out", tmp_path, "--format", "markdown", "--format", "csv")
    assert (done.returncode, done.stdout) == (0, "")
    for name in ("main.md", "main.csv", "figure-intervals.svg"):
        assert "DualCor" in (tmp_path / f"table1-compact-{name}").read_text(encoding="utf-8")
    assert (tmp_path / "notes.md").read_text() == "mine"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--format", "latx"], "Did you mean 'latex'"),
        (["--format", "csv", "--format", "html"], "need --out"),
        (["--texts", "sample"], "--format html"),
    ],
)
def test_bad_options_exit_2(cli, tmp_path, options, cause):
    write_row(tmp_path, "dualcor", 1)
    done = cli("report", tmp_path, *options)
    assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr


def test_no_results_exit_2(cli, tmp_path):
    for folder, cause in ((tmp_path, "no finished cells"), (tmp_path / "x", "no such folder")):
        done = cli("report", folder)
        assert done.returncode == 2 and cause in done.stderr


@needs_latex
def test_the_signs_of_an_ablations_label_are_typeset(tmp_path):
    label = escape_latex("Ours – gate — ‘a’ “b” −1 2×3 ≤≥≈ αβγδεζηθικλμνξπρστυφϕχψω ΓΔΘΛΞΠΣΦΨΩ")
    assert "U+" not in label
    document = rf"\documentclass{{article}}\begin{{document}}{label}\end{{document}}"
    (tmp_path / "label.tex").write_text(document)
    command = ["pdflatex", "-halt-on-error", "label.tex"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    text = subprocess.check_output(["pdftotext", "label.pdf", "-"], cwd=tmp_path, text=True)
    assert all(shown in text for shown in ("Ours – gate", "αβγδ", "λ", "ψω", "Ψ"))
