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
        whole = [r.timings for r in row.timed_records if not r.training.resumed_core_seconds]
        wall = [each.wall_seconds for each in whole if each]
        return [
            millions(training.parameters),
            millions(training.trained_parameters),
            number(row.training_minutes),
            number(fmean(t.predict_core_seconds for t in timings) / 60),
            number(fmean(wall) / 60 if wall else None),
            number(max(t.peak_memory_mb for t in timings), ".0f"),
            *(_thousands_of_tokens(row, kind, group.split) for kind in token_kinds),
        ]

    has_tokens = any(_tokens(row, "prompt", group.split) for row in group.finished_rows)
    token_kinds = ["prompt", "completion"] if has_tokens else []
    columns = [
        *column_groups(["Parameters (M)"], ["all", "trained"]),
        *column_groups(["Core-minutes"], ["training", "predicting"]),
        Column("Wall minutes"),
        PEAK_MEMORY,
        *column_groups(["Tokens (k)"], token_kinds),
    ]
    notes = [
        "Times are means over seeds, and memory is the maximum. Core-minutes are processor time, "
        "and leave out a GPU's time and filling the shared feature cache. Wall minutes leave out "
        "cells that were resumed.",
        hardware_note(r.hardware for row in group.finished_rows for r in row.timed_records),
    ]
    if partial := [
        f"{row.label} {len(row.timings)} of {len(row.cells)}"
        for row in group.finished_rows
        if 0 < len(row.timings) < len(row.cells)
    ]:
        notes.append(
            "Where seeds ran on different hardware or in different precisions, only the commonest "
            f"kind counts: {', '.join(partial)}."
        )
    if has_tokens:
        notes.append(
            f"Tokens are the server's count for the {group.split} set, cached answers included, as "
            "a mean over seeds. The server's own time and memory are not measured."
        )
    return layout.model_table(group, "cost", "Cost of a cell", "none", columns, entries, notes)


def _tokens(row: ModelRow, kind: str, split: str) -> list[int]:
    """The "prompt" or "completion" tokens of each of the row's cells that recorded them."""
    answers = (record.training.answers.get(split) for record in row.records)
    counts = (getattr(each, f"{kind}_tokens") for each in answers if each)
    return [count for count in counts if count is not None]


def _thousands_of_tokens(row: ModelRow, kind: str, split: str) -> Entry:
    counts = _tokens(row, kind, split)
    return number(fmean(counts) / 1000 if counts else None, ".1f")


def millions(parameters: int | None) -> Entry:
    """Return an entry with a parameter count in millions."""
    return number(None if parameters is None else parameters / 1e6)


def hardware_note(machines: Iterable[Mapping[str, Any]]) -> str:
    """Return a note that lists each distinct machine."""
    described = sorted({_processors(machine) for machine in machines if machine})
    return f"Hardware: {'; '.join(described) or 'not recorded'}."


def _processors(machine: Mapping[str, Any]) -> str:
    """What a cell ran on, such as "AMD EPYC, 1 thread"."""
    threads = machine.get("threads")
    parts = [
        machine.get("gpu", "a GPU" if machine.get("device") == "cuda" else None),
        machine.get("cpu") or machine.get("system"),
        threads and f"{threads} thread{'s' * (threads != 1)}",
    ]
    return ", ".join(filter(None, parts))
