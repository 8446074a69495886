"""`ece-bench list`."""

from ece_bench.helpers.escaping import printable


def command() -> None:
    """List the models, datasets, profiles and experiments."""
    from ece_bench.config.loading import built_in, load_experiment, load_profile
    from ece_bench.data import DATASETS
    from ece_bench.registry import model_names

    descriptions = {
        "Models": dict.fromkeys(model_names(), ""),
        "Datasets": DATASETS,
        "Profiles": {name: load_profile(name).description for name in built_in("profile")},
        "Experiments": {name: load_experiment(name).description for name in built_in("experiment")},
    }
    sections = []
    for kind, entries in descriptions.items():
        width = max(map(len, entries), default=0)
        lines = (f"  {name:<{width}}  {about}".rstrip() for name, about in entries.items())
        sections.append("\n".join([kind, *lines]))
    print(printable("\n\n".join(sections)))
