"""The speed benchmark, which times each neural model against its encoder alone."""

from ece_bench.speed.benchmark import measure_speed
from ece_bench.speed.extraction import time_extraction

__all__ = ["measure_speed", "time_extraction"]
