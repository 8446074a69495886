"""Importing a user's model so that it finds its own neighbours, and not another model's."""

import ast
import importlib
import sys
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from ece_bench.helpers.modules import (
    OWN_PACKAGES,
    code_digest,
    file_digest,
    find_source,
    is_library,
)


class ImportedModel(NamedTuple):
    """A model's module, and the `sys.path` that it would have in a process of its own."""

    module: ModuleType
    search_path: tuple[str, ...]


# For each import so far: its result, and the file and digest of each user's module that it ran.
_imported: dict[object, tuple[ImportedModel, dict[str, tuple[Path, str | None]]]] = {}
_added_paths: set[str] = set()


def base_search_path() -> list[str]:
    """Return `sys.path` without what importing models has added to it."""
    return [path for path in sys.path if path not in _added_paths]


def import_model(source: str | Path) -> ImportedModel:
    """Import a module by name, or a file. It is imported anew if one of its files has changed."""
    folder, base = source.parent if isinstance(source, Path) else Path.cwd(), base_search_path()
    key = source, folder, tuple(base)
    if key in _imported and all(
        file_digest(f) == digest for f, digest in _imported[key][1].values()
    ):
        return _imported[key][0]

    earlier = tuple(f"{name}." for _, files in _imported.values() for name in files)
    for name in [name for name in sys.modules if f"{name}.".startswith(earlier)]:
        del sys.modules[name]
    others, known = [path for path in sys.path if path in _added_paths], set(sys.modules)
    # The model's folder comes last, so that its files cannot hide an installed package.
    root = _package_root(source) if isinstance(source, Path) else folder
    sys.path[:] = dict.fromkeys([*base, str(folder), str(root)])
    importlib.invalidate_caches()
    try:
        module = (
            _import_file(source, root)
            if isinstance(source, Path)
            else importlib.import_module(source)
        )
    finally:
        own_path = tuple(sys.path)
        _added_paths.update(set(own_path) - set(base))
        sys.path += [path for path in others if path not in own_path]
    files = {name: _users_file(name) for name in set(sys.modules) - known}
    digests = {name: (file, file_digest(file)) for name, file in files.items() if file}
    _imported[key] = ImportedModel(module, own_path), digests
    return _imported[key][0]


def _package_root(file: Path) -> Path:
    """The folder above the package that `file` belongs to, or else the file's own."""
    root = file.parents[min(_relative_depth(file), len(file.parents) - 1)]
    while (root / "__init__.py").is_file() and root != root.parent:
        root = root.parent
    return root


def _relative_depth(file: Path) -> int:
    """The most dots in any of the file's relative imports."""
    nodes = ast.walk(ast.parse(file.read_bytes(), str(file)))
    return max((node.level for node in nodes if isinstance(node, ast.ImportFrom)), default=0)


def _import_file(path: Path, root: Path) -> ModuleType:
    if not _relative_depth(path):
        return _run_file(path)
    parts = path.relative_to(root).with_suffix("").parts
    name = ".".join(parts).removesuffix(".__init__")
    if (found := find_source(name, sys.path)) is None or found.resolve() != path:
        raise ImportError(
            f"it has relative imports, but cannot be imported as {name}: rename the folder "
            f"{parts[0]}, whose name is another package's or holds a dot"
        )
    return importlib.import_module(name)


def _run_file(path: Path) -> ModuleType:
    code = path.read_bytes()
    name = f"{path.stem.replace('.', '_')}_{code_digest(code)}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    try:
        # Compiled from the source, since cached bytecode can be stale.
        exec(SourceFileLoader(name, str(path)).source_to_code(code, str(path)), vars(module))
    except BaseException:
        del sys.modules[name]
        raise
    return module


def _users_file(name: str) -> Path | None:
    # Not by attribute, which would make a lazy module import all its parts.
    file = Path(str(getattr(sys.modules[name], "__dict__", {}).get("__file__")))
    is_users = file.suffix == ".py" and file.is_absolute() and not is_library(file)
    return file if is_users and name.partition(".")[0] not in OWN_PACKAGES else None
