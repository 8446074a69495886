"""Shared code for neural models. To add one, subclass `Network` and `NeuralAdapter`."""

from ece_bench.nn.adapter import NeuralAdapter, SchemeAdapter
from ece_bench.nn.batching import Batch
from ece_bench.nn.instances import Instance, Span, TokenEvent, TokenPair
from ece_bench.nn.network import Network, Thresholds
from ece_bench.nn.task import Task

__all__ = [
    "Batch",
    "Instance",
    "Network",
    "NeuralAdapter",
    "SchemeAdapter",
    "Span",
    "Task",
    "Thresholds",
    "TokenEvent",
    "TokenPair",
]
