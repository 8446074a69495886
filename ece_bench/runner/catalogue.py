"""All that can be named on the command line. No model is imported."""

from ece_bench.data import DATASETS
from ece_bench.registry import model_names
from ece_bench.runner.config import built_in, load_experiment, load_profile


def catalogue() -> dict[str, dict[str, str]]:
    """Models, datasets, profiles and experiments: each name, with its description if it has one."""
    return {
        "models": dict.fromkeys(model_names(), ""),
        "datasets": dict(DATASETS),
        "profiles": {name: load_profile(name).description for name in built_in("profile")},
        "experiments": {name: load_experiment(name).description for name in built_in("experiment")},
    }
