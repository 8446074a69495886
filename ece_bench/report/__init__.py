"""Tables, figures and comparisons, made from stored results."""

from ece_bench.report.build import build_report
from ece_bench.report.comparison import Comparison, compare
from ece_bench.report.output import render_report, write_report
from ece_bench.report.summary import summary_table

__all__ = [
    "Comparison",
    "build_report",
    "compare",
    "render_report",
    "summary_table",
    "write_report",
]
