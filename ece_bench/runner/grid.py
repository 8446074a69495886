"""Expanding an experiment into rows: one for each model and each point of its grid."""

from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from ece_bench.config.experiment import Experiment, ExperimentRow
from ece_bench.config.overrides import dotted_items, with_overrides
from ece_bench.data.variants import DataVariant
from ece_bench.errors import InputError
from ece_bench.helpers.redaction import masked
from ece_bench.results.record import GridPoint
from ece_bench.runner.rows import apply_overrides, select_rows, targets_of


class PlannedRow(NamedTuple):
    """A model with all its settings decided."""

    row: ExperimentRow
    profile_changes: dict[str, Any]
    data: DataVariant
    grid: GridPoint | None


def planned_rows(experiment: Experiment) -> list[PlannedRow]:
    """List the rows of `experiment`. A row ignores the grid's keys that are another model's."""
    rows, planned = select_rows(experiment, None), dict[object, PlannedRow]()
    for values in product(*experiment.grid.values()):
        point = dict(zip(experiment.grid, values, strict=True))
        changed, shared = apply_overrides(rows, point, "grid")
        changes = with_overrides(with_overrides({}, experiment.overrides), shared)
        data = DataVariant.parse(changes.pop("data", {}), "data")
        for row in changed:
            # Another variant of the data makes another table, where the row keeps its name.
            keys = (k for k in point if targets_of(k, [row]) and not k.startswith("data."))
            own = {key: point[key] for key in keys}
            grid = GridPoint(model=str(row.name), values=_for_display(own)) if own else None
            named = row.model_copy(update={"name": grid.row_name}) if grid else row
            new = PlannedRow(named, changes, data, grid)
            if planned.setdefault((str(named.name).casefold(), data), new) != new:
                raise InputError(f"grid: two different rows would be named {named.name!r}.")
    return list(planned.values())


def open_grid(
    written: Experiment, rows: Sequence[ExperimentRow], overrides: Mapping[str, Any]
) -> dict[str, Any]:
    """Return the grid less the keys that `--set` fixes, and those of models left out of `rows`."""
    fixed = {target for key, _ in dotted_items(overrides) for target in targets_of(key, rows)}
    grid = {}
    for key, values in written.grid.items():
        targets = targets_of(key, rows)
        if targets & fixed and targets - fixed:
            raise InputError(f"--set fixes the grid's {key} for only some rows. Set it for all.")
        # A key that no row knows stays, to be reported.
        if targets - fixed or not (targets or targets_of(key, select_rows(written, None))):
            grid[key] = values
    return grid


def _for_display(point: Mapping[str, Any]) -> dict[str, Any]:
    """Results are shared, so they hold no secret and no path of this machine."""
    return {
        key: Path(value).name if isinstance(value, str) and value.startswith("/") else value
        for key, value in masked(dict(point)).items()
    }
