"""Tables, figures and comparisons, made from stored results."""

from ece_bench.report.summary import summary_table

__all__ = ["summary_table"]
