"""The speed benchmark: each neural model beside its bare encoder."""

from ece_bench.speed.benchmark import measure_speed

__all__ = ["measure_speed"]
