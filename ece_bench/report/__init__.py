"""Tables, figures and comparisons, made from stored results."""

from ece_bench.report.build import build_report
from ece_bench.report.comparison import Comparison, compare
from ece_bench.report.names import bibtex
from ece_bench.report.output import render_report, render_table, write_report
from ece_bench.report.single_table import build_table
from ece_bench.report.summary import summary_table

__all__ = [
    "Comparison",
    "bibtex",
    "build_report",
    "build_table",
    "compare",
    "render_report",
    "render_table",
    "summary_table",
    "write_report",
]
