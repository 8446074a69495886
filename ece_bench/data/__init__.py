"""Loading, checking and writing datasets, and reading files of predictions and texts.

A new record format goes in `formats/`, and a new built-in dataset in `corpora/`.
"""

from ece_bench.data.corpora import DATASETS
from ece_bench.data.dataset import SPLITS, Dataset, shares_segment_with_train
from ece_bench.data.formats.native import to_record
from ece_bench.data.load import audit_dataset, load_dataset
from ece_bench.data.options import reading_with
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
    "reading_with",
    "shares_segment_with_train",
    "stream_texts",
    "to_record",
    "write_dataset",
]
