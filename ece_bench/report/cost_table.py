"""What a cell costs, from its own timings."""

from collections.abc import Iterable, Mapping
from statistics import fmean
from typing import Any

from ece_bench.report import layout
from ece_bench.report.results import Group, Row
from ece_bench.report.table import Column, Entry, Table, number

PEAK_MEMORY = Column("Peak MB")


def training_minutes(row: Row) -> float:
    return fmean(record.timings.fit_core_seconds for record in row.records) / 60


def cost_table(group: Group) -> Table:
    def entries(row: Row) -> list[Entry]:
        training = row.records[0].training
        timings = [record.timings for record in row.records]
        # A resumed cell's wall time is that of its last attempt alone.
        walls = [r.timings.wall_seconds for r in row.records if not r.training.resumed_core_seconds]
        return [
            millions(training.parameters),
            millions(training.trained_parameters),
            number(training_minutes(row)),
            number(fmean(t.predict_core_seconds for t in timings) / 60),
            number(fmean(walls) / 60 if walls else None),
            number(max(t.peak_memory_mb for t in timings), ".0f"),
        ]

    figures = [
        *layout.columns(["Parameters (M)"], ["all", "trained"]),
        *layout.columns(["Core-minutes"], ["training", "predicting"]),
        Column("Wall minutes"),
        PEAK_MEMORY,
    ]
    notes = [
        "Times are means over seeds, and memory is the highest. Core-minutes are processor time, "
        "and leave out a GPU's time and filling the shared feature cache. Wall minutes leave out "
        "cells that were resumed.",
        hardware_note(record.hardware for row in group.run for record in row.records),
    ]
    return layout.model_table(group, "cost", "Cost of a cell", "none", figures, entries, notes)


def millions(parameters: int | None) -> Entry:
    return number(None if parameters is None else parameters / 1e6)


def hardware_note(machines: Iterable[Mapping[str, Any]]) -> str:
    described = {
        ", ".join(f"{key} {value}" for key, value in machine.items() if value is not None)
        for machine in machines
    }
    return f"Hardware: {'; '.join(sorted(filter(None, described))) or 'not recorded'}."
