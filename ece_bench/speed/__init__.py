"""The speed benchmark, which times each neural model against its encoder alone."""

from ece_bench.speed.benchmark import measure_speed

__all__ = ["measure_speed"]
