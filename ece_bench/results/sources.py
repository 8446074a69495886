"""The digests of the source files that a model is made of.

Installed libraries do not count. Our own files count only where they differ from
`source_digests.json`, which is renewed after a change that moves no result.
"""

import json
from collections.abc import Mapping
from pathlib import Path

from ece_bench.helpers.modules import (
    code_digest,
    file_digest,
    find_source,
    follow_imports,
    imported_names,
)
from ece_bench.registry import ModelEntry

DIGESTS_FILE = Path(__file__).with_name("source_digests.json")


def source_digests(entry: ModelEntry) -> dict[str, str]:
    """Return the digest of each module of the user's, and of each edited module of ours."""
    committed = json.loads(DIGESTS_FILE.read_bytes())
    # A part of the core that no built-in model imports, such as `report`, is not tracked.
    return {
        name: current
        for name, current in module_digests(entry).items()
        if current != committed.get(name, current if name.startswith("ece_bench.") else None)
    }


def module_digests(entry: ModelEntry) -> dict[str, str]:
    """Return the digest of every module that the model's source shows it to import."""
    names = [*entry.imports, "ece_bench.metrics.counts"]  # The scorers shape every result.
    files = follow_imports(names, entry.search_path, entry.package)
    return {name: code_digest(file.read_bytes()) for name, file in files.items()}


def edited_sources(digests: Mapping[str, str], entry: ModelEntry) -> list[str]:
    """List the sources whose digest is no longer the given one.

    A source is a module's name, or the path of a `.py` file from the model's folder.
    """

    def locate(source: str) -> Path | None:
        is_path = source.endswith(".py")
        return entry.file.parent / source if is_path else find_source(source, entry.search_path)

    return [source for source in digests if file_digest(locate(source)) != digests[source]]


def may_run_other_files(entry: ModelEntry) -> bool:
    """Whether the model's file imports a means to run code that its source does not name."""
    packages = {name.partition(".")[0] for name in imported_names(entry.file.read_bytes())}
    return not packages.isdisjoint({"importlib", "runpy", "subprocess"})
