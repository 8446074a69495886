"""Corpora, users' datasets, and the files that hold examples, predictions and texts."""

from ece_bench.data.audit import audit_dataset
from ece_bench.data.corpora import DATASETS
from ece_bench.data.dataset import SPLITS, Dataset
from ece_bench.data.formats.layouts import to_record
from ece_bench.data.load import load_dataset
from ece_bench.data.overlap import shares_segment_with_train
from ece_bench.data.reading import read_examples, read_predictions, stream_texts
from ece_bench.data.statistics import describe
from ece_bench.data.writing import write_dataset

__all__ = [
    "DATASETS",
    "SPLITS",
    "Dataset",
    "audit_dataset",
    "describe",
    "load_dataset",
    "read_examples",
    "read_predictions",
    "shares_segment_with_train",
    "stream_texts",
    "to_record",
    "write_dataset",
]
