"""`ece-bench list`."""

from ece_bench.cli.terminal import printable


def command() -> None:
    """List the models, datasets, profiles and experiments."""
    from ece_bench.runner.catalogue import catalogue

    sections = []
    for kind, entries in catalogue().items():
        width = max(map(len, entries), default=0)
        lines = (f"  {name:<{width}}  {about}".rstrip() for name, about in entries.items())
        sections.append("\n".join([kind.capitalize(), *lines]))
    print(printable("\n\n".join(sections)))
