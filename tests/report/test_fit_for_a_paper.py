"""Names, citations, layouts and figures, and imported rows in every format."""

import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from ece_bench.report import (
    bibtex,
    build_report,
    build_table,
    compare,
    names,
    paper,
    render_report,
    render_table,
    summary_table,
    write_report,
)
from ece_bench.report.figures import plots
from ece_bench.report.plot import colour
from ece_bench.results.reading import read_cells
from tests.report.factory import write_imported, write_row

needs_latex = pytest.mark.skipif(
    not all(map(shutil.which, ("pdflatex", "bibtex", "pdftotext"))), reason="needs LaTeX"
)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    out = tmp_path_factory.mktemp("results")
    for model in ("dualcor", "casece", "pair-first", "mine"):
        write_row(out, model, 2, texts=16)
    for model in ("dualcor-addition", "mine"):
        write_row(out, model, 1, texts=16, experiment="ablation")
    write_imported(out, "theirs", 3, 0.95, texts=16, description=r"100% \bad")
    return out


@pytest.fixture(scope="module")
def chapters(results):
    return build_report(results)


def compile_article(folder, body, packages):
    """Compile a two-column article with BibTeX, and return its log and text."""
    start = rf"\documentclass[twocolumn]{{article}}\usepackage{{{packages}}}\begin{{document}}"
    (folder / "all.tex").write_text(start + body + r"\end{document}")
    latex = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "all"]
    for command in (latex, ["bibtex", "all"], latex, latex):
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout
    return done.stdout, subprocess.check_output(["pdftotext", "all.pdf", "-"], cwd=folder).decode()


def test_every_published_row_has_a_proper_name_and_every_source_an_entry():
    assert set(paper.row_names()) <= set(names.built_in_models())
    sources = {names.model_name(name).source for name in names.built_in_models()} - {""}
    assert sources == set(re.findall(r"@\w+\{(.*),", bibtex()))
    assert all(names.author_and_year(key)[-4:] == key[-4:] for key in sources)
    assert names.model_name("dualcor", "own.py:Own") == names.ModelName("dualcor")


@pytest.mark.parametrize("format", ["markdown", "latex", "csv"])
def test_a_users_paper_is_not_the_paper(chapters, format):
    text = render_report(chapters, format)
    assert "CasECE" in text and not re.search(r"the paper|this project|\\cite", text, re.IGNORECASE)


def test_captions_are_one_short_sentence(chapters):
    captions = re.findall(r"\\caption\{(.*)\}", render_report(chapters, "latex"))
    assert captions and all(len(c) < 170 and ". " not in c and "Table" not in c for c in captions)


def test_layouts_and_citations(results):
    table = build_table(["casece"], results, name="mine")
    wide, column, bare = (
        render_table(table, "latex", layout=layout) for layout in ("wide", "column", "tabular")
    )
    assert r"\begin{table*}" in wide and r"\begin{table}" in column and "{tab:mine}" in column
    assert re.findall(r"\\begin\{(.*?)\}", bare) == ["tabular"] and r"\caption" not in bare
    assert "CasECE (Wei et al., 2020)" in render_table(table, cite=True)


@needs_latex
@pytest.mark.parametrize(("natbib", "style"), [("", "plain"), (",natbib", "plainnat")])
def test_tables_and_figures_fit_a_two_column_article(results, chapters, tmp_path, natbib, style):
    files = write_report(chapters[:1], tmp_path, ["latex"], figures=bool(natbib), cite=True)
    commands = {".tex": r"\input", ".pdf": r"\par\noindent\includegraphics"}
    body = "".join(f"{commands[f.suffix]}{{{f.name}}}" for f in files if f.suffix in commands)
    rows = ["dualcor-addition", r"theirs=[50%] & \x"]
    for layout in ("wide", "column", "tabular"):
        table = build_table(rows, results, metrics=["ece"], name=layout)
        text = render_table(table, "latex", layout=layout, cite=True)
        body += rf"\begin{{table*}}{text}\end{{table*}}" if layout == "tabular" else text
    body += rf"\bibliographystyle{{{style}}}\bibliography{{ece-bench}}"
    log, text = compile_article(tmp_path, body, f"booktabs,graphicx{natbib}")
    assert "Overfull \\hbox" not in log and "undefined" not in log
    assert "[50%] &" in text and "Zhepei Wei" in text


def test_figures_have_no_title_and_one_colour_for_a_model(chapters):
    colours = {}
    for chapter in chapters:
        for plot in plots(chapter):
            svg = plot.render("svg")
            root = ElementTree.fromstring(svg)
            assert float(root.get("width").removesuffix("pt")) <= 219
            assert plot.title not in svg.decode() and "Figure" not in "".join(root.itertext())
            for row in chapter.analysis.group.finished_rows:
                assert colours.setdefault(row.name, colour(row)).encode() in svg
    assert len(set(colours.values())) == len(colours)


def test_imported_rows_show_what_is_unknown(results, tmp_path):
    (chapter, _) = chapters = build_report(results / "imported")
    files = write_report(chapters, tmp_path, ["markdown", "latex", "csv", "html"])
    figures = {plot.name.rpartition("-")[2] for plot in plots(chapter)}
    assert figures == {"intervals", "subsets"}
    assert not any("-dev-" in file.name for file in files)
    assert (tmp_path / "imported-imported-cost.md").read_text("utf-8").count("unknown") == 6
    assert "theirs" in summary_table(read_cells(results / "imported"))
    gap = compare(results / "imported", results / "table1/compact/dualcor").differences["ece"]
    assert gap.low > 0 and gap.common_seeds == 2
