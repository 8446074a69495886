"""The source files that a model is made of, and their digests.

Installed libraries do not count. Our own files count only where they differ from
`source_digests.json`, which is renewed after a change that moves no result.
"""

import ast
import hashlib
import json
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib import metadata
from importlib.machinery import PathFinder
from importlib.util import resolve_name
from pathlib import Path

from ece_bench.registry import ModelEntry, search_path

OWN_PACKAGES = ("ece_bench", "ece_baselines", "dualcor")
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
    """Follow the model's `import` statements, those inside functions too, to any depth."""
    # A `file.py:Class` has no module name. Its version is the digest of that file.
    is_file = entry.module.__spec__ is None
    start = _imports(entry.file.read_bytes(), "") if is_file else [entry.module.__name__]
    pending = [*start, "ece_bench.metrics.counts"]  # The scorers shape every result.
    digests, seen = {}, set()
    while pending:
        if (name := pending.pop()) in seen or not name:
            continue
        seen.add(name)
        parent = name.rpartition(".")[0]
        pending.append(parent)
        if file := _find_source(name, entry):
            code = file.read_bytes()
            digests[name] = digest(code)
            pending += _imports(code, name if file.stem == "__init__" else parent)
    return dict(sorted(digests.items()))


def edited_files(digests: Mapping[str, str], entry: ModelEntry) -> list[str]:
    """List the files whose digest is no longer the given one. Paths start at the model's folder."""
    paths = {name: entry.file.parent / name for name in digests}
    return [
        name
        for name, path in paths.items()
        if not path.is_file() or digest(path.read_bytes()) != digests[name]
    ]


def digest(code: bytes) -> str:
    """Return a digest of source code that does not depend on its line endings."""
    return hashlib.sha256(code.replace(b"\r\n", b"\n")).hexdigest()[:16]


def is_library(module: str, file: Path, entry_package: str) -> bool:
    """Whether a module is Python's or a library's. The model's own package never is."""
    package = module.partition(".")[0]
    if package in (*OWN_PACKAGES, entry_package):
        return False
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(file.parts)
    if is_installed:
        return package not in _installed_from_folders()
    return file.is_relative_to(Path(ast.__file__).parent)


@cache
def _installed_from_folders() -> frozenset[str]:
    """The packages that came from `pip install FOLDER`, which are a user's own (PEP 610)."""
    return frozenset(
        file.parts[0].removesuffix(".py")
        for distribution in metadata.distributions()
        if "dir_info" in (distribution.read_text("direct_url.json") or "")
        for file in distribution.files or ()
    )


def _find_source(name: str, entry: ModelEntry) -> Path | None:
    """Find a module's file as `import` would, but without running any package's code."""
    package, *inner = name.split(".")
    if package in sys.stdlib_module_names:
        return None
    # The other finders serve editable installs.
    others = (
        finder.find_spec(package, None) for finder in sys.meta_path if finder is not PathFinder
    )
    spec = PathFinder.find_spec(package, search_path(entry.folder))
    if not (spec and spec.origin):
        spec = next(filter(None, others), spec)
    if spec is None:
        return None
    files = [Path(spec.origin)] if spec.origin and not inner else []
    for folder in spec.submodule_search_locations or () if inner else ():
        files += [Path(folder, *inner, "__init__.py"), Path(folder, *inner).with_suffix(".py")]
    file = next((file for file in files if file.suffix == ".py" and file.is_file()), None)
    return None if file is None or is_library(name, file, entry.package) else file


@cache
def _imports(code: bytes, package: str) -> tuple[str, ...]:
    """The names that `code` imports. `from a import b` gives a.b, which may be no module."""

    def names(node: ast.AST) -> Iterator[str]:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):  # a relative import outside any package
                source = resolve_name("." * node.level + (node.module or ""), package)
                yield from (f"{source}.{alias.name}" for alias in node.names)

    try:
        return tuple(name for node in ast.walk(ast.parse(code)) for name in names(node))
    except (SyntaxError, ValueError):
        return ()  # Importing it will name the error, if the model ever does.
