"""Expanding an experiment into rows: one for each model and each point of its grid."""

from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from ece_bench.config.experiment import Experiment, ExperimentRow
from ece_bench.config.overrides import dotted_items, with_overrides
from ece_bench.data.variants import DataVariant
from ece_bench.errors import InputError
from ece_bench.helpers.redaction import masked
from ece_bench.results.record import GridPoint
from ece_bench.runner.rows import apply_overrides, select_rows, sets_key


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
            own = {k: v for k, v in point.items() if sets_key(row, k) and not k.startswith("data.")}
            grid = GridPoint(model=str(row.name), values=_for_display(own)) if own else None
            named = row.model_copy(update={"name": grid.row_name}) if grid else row
            new = PlannedRow(named, changes, data, grid)
            if planned.setdefault((str(named.name).casefold(), data), new) != new:
                raise InputError(f"grid: two different rows would be named {named.name!r}.")
    return list(planned.values())


def without_fixed_keys(grid: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Return `grid` without the keys that `--set` has given one value."""
    fixed = dict(dotted_items(overrides))
    return {key: values for key, values in grid.items() if key not in fixed}


def _for_display(point: Mapping[str, Any]) -> dict[str, Any]:
    """Results are shared, so they hold no secret and no path of this machine."""
    return {
        key: Path(value).name if isinstance(value, str) and value.startswith("/") else value
        for key, value in masked(dict(point)).items()
    }
