"""Scoring predictions: the strict and released scorers, breakdowns and error analysis."""

from ece_bench.metrics.breakdown import Scores, count_types, score_file
from ece_bench.metrics.counts import (
    METRIC_LABELS,
    METRICS,
    PAPER_METRICS,
    SCORERS,
    count_texts,
    main_first,
    precision_recall_f1,
    summarise,
)
from ece_bench.metrics.error_analysis import ERROR_KINDS, error_kinds, type_confusions
from ece_bench.metrics.gold import align, load_gold

__all__ = [
    "ERROR_KINDS",
    "METRICS",
    "METRIC_LABELS",
    "PAPER_METRICS",
    "SCORERS",
    "Scores",
    "align",
    "count_texts",
    "count_types",
    "error_kinds",
    "load_gold",
    "main_first",
    "precision_recall_f1",
    "score_file",
    "summarise",
    "type_confusions",
]
