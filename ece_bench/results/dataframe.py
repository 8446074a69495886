"""Stored results as a pandas DataFrame."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ece_bench.errors import InputError
from ece_bench.metrics.counts import SCORER_METRICS
from ece_bench.results.reading import StoredCell, read_current_cells
from ece_bench.results.record import Timings
from ece_bench.results.reference import reference_folder

if TYPE_CHECKING:
    import pandas as pd

_PARAMETERS = ("parameters", "trained_parameters")
_COUNTS = ("tp", "fp", "fn")
_SCORES = ("precision", "recall", "f1")


def load_results(folder: str | Path | None = None) -> "pd.DataFrame":
    """Return the results under `folder`, or with no folder the reference results.

    There is one row for each cell, split, scorer and metric. Its columns are:

    - `experiment`, `dataset`, `profile`, `model`, `seed`, `split`, `scorer` and `metric`;
    - `is_main`, which is true for the dataset's main metric;
    - `tp`, `fp` and `fn`, and `precision`, `recall` and `f1` in percent;
    - the cell's `parameters`, `trained_parameters` and timings.

    A value that is unknown is missing.

    Example:
        results = load_results().query("experiment == 'table1' and split == 'test'")
        results.pivot_table("f1", index="model", columns=["scorer", "metric"])
    """
    # Imported here, so that `import ece_bench` and the commands start quickly.
    import pandas as pd

    folder = reference_folder() if folder is None else Path(folder).expanduser()
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder.")
    rows = [row for cell in read_current_cells(folder) for row in _rows(cell)]
    if not rows:
        raise InputError(f"{folder} holds no results.")
    types = dict.fromkeys([*_COUNTS, *_PARAMETERS], "Int64")
    types |= dict.fromkeys([*_SCORES, *Timings.model_fields], "float64")
    return pd.DataFrame(rows).astype(types)


def _rows(cell: StoredCell) -> Iterator[dict[str, Any]]:
    record = cell.record
    names = {
        "experiment": record.experiment,
        "dataset": record.data.name,
        "profile": record.profile,
        "model": record.model,
        "seed": record.seed,
    }
    costs = {key: getattr(record.training, key) for key in _PARAMETERS}
    costs |= record.timings.model_dump() if record.timings else dict.fromkeys(Timings.model_fields)
    for split, scorers in record.scores.items():
        for scorer in scorers:
            for metric in SCORER_METRICS[scorer]:
                scored = {"split": split, "scorer": scorer, "metric": metric}
                scores = cell.score(split, scorer, metric) or dict.fromkeys(_COUNTS + _SCORES)
                is_main = metric == record.data.main_metric
                yield names | scored | {"is_main": is_main} | scores | costs
