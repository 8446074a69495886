"""The cost table: the parameters, time and memory that each model's cells recorded."""

from collections.abc import Iterable, Mapping
from statistics import fmean
from typing import Any

from ece_bench.report.groups import Group
from ece_bench.report.model_row import UNKNOWN, ModelRow
from ece_bench.report.tables import layout
from ece_bench.report.tables.table import Column, Entry, Table, column_groups, number

PEAK_MEMORY = Column("Peak MB")


def cost_table(group: Group) -> Table:
    """Tabulate each model's parameter count, mean times and peak memory."""

    def entries(row: ModelRow) -> list[Entry]:
        training, timings = row.records[0].training, row.timings
        if not timings:
            return [Entry(UNKNOWN)] * len(columns)
        # A resumed cell's wall time covers only its last attempt.
        whole = [r.timings for r in row.records if not r.training.resumed_core_seconds]
        wall = [each.wall_seconds for each in whole if each]
        return [
            millions(training.parameters),
            millions(training.trained_parameters),
            number(row.training_minutes),
            number(fmean(t.predict_core_seconds for t in timings) / 60),
            number(fmean(wall) / 60 if wall else None),
            number(max(t.peak_memory_mb for t in timings), ".0f"),
        ]

    columns = [
        *column_groups(["Parameters (M)"], ["all", "trained"]),
        *column_groups(["Core-minutes"], ["training", "predicting"]),
        Column("Wall minutes"),
        PEAK_MEMORY,
    ]
    notes = [
        "Times are means over seeds, and memory is the maximum. Core-minutes are processor time, "
        "and leave out a GPU's time and filling the shared feature cache. Wall minutes leave out "
        "cells that were resumed.",
        hardware_note(record.hardware for row in group.finished_rows for record in row.records),
    ]
    return layout.model_table(group, "cost", "Cost of a cell", "none", columns, entries, notes)


def millions(parameters: int | None) -> Entry:
    """Return an entry with a parameter count in millions."""
    return number(None if parameters is None else parameters / 1e6)


def hardware_note(machines: Iterable[Mapping[str, Any]]) -> str:
    """Return a note that lists each distinct machine."""
    described = {
        ", ".join(f"{key} {value}" for key, value in machine.items() if value is not None)
        for machine in machines
    }
    return f"Hardware: {'; '.join(sorted(filter(None, described))) or 'not recorded'}."
