"""ECE-Bench: a benchmark for Event Causality Extraction."""

import importlib
from typing import Any

# Each is imported at first use, so that importing one part of the package stays quick.
_MODULES = {
    "load_dataset": "data",
    "run_experiment": "runner.run",
    "import_predictions": "runner.importing",
    "score_submission": "runner.submission",
    "load_results": "results.dataframe",
    "__version__": "version",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'ece_bench' has no attribute {name!r}")
    return getattr(importlib.import_module(f"ece_bench.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
