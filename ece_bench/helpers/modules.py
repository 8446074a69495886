"""Telling a user's Python modules from libraries, and finding what a module imports."""

import ast
import hashlib
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from importlib import metadata
from importlib.machinery import PathFinder
from importlib.util import resolve_name
from pathlib import Path

OWN_PACKAGES = ("ece_bench", "ece_baselines", "dualcor")


def code_digest(code: bytes) -> str:
    """Return a digest of source code that does not depend on its line endings."""
    return hashlib.sha256(code.replace(b"\r\n", b"\n")).hexdigest()[:16]


def file_digest(file: Path | None) -> str | None:
    """Return the digest of a source file, or None if there is no such file."""
    return code_digest(file.read_bytes()) if file and file.is_file() else None


def is_library(file: Path, model_package: str = "") -> bool:
    """Whether a file is Python's or an installed library's. The model's own package never is."""
    for place, part in enumerate(file.parts[:-1]):
        if part in ("site-packages", "dist-packages"):
            package = file.parts[place + 1].removesuffix(".py")
            return package not in {*OWN_PACKAGES, model_package, *_installed_from_folders()}
    return file.is_relative_to(Path(ast.__file__).parent)


def find_source(name: str, search_path: Sequence[str]) -> Path | None:
    """Find a module's source file as `import` would, but without running any package's code."""
    package, *inner = name.split(".")
    if package in sys.stdlib_module_names:
        return None
    spec = PathFinder.find_spec(package, list(search_path))
    if not (spec and spec.origin):
        # The other finders serve editable installs.
        finders = (finder for finder in sys.meta_path if finder is not PathFinder)
        spec = next(filter(None, (finder.find_spec(package, None) for finder in finders)), spec)
    if spec is None:
        return None
    files = [Path(spec.origin)] if spec.origin and not inner else []
    for folder in spec.submodule_search_locations or () if inner else ():
        files += [Path(folder, *inner, "__init__.py"), Path(folder, *inner).with_suffix(".py")]
    return next((file for file in files if file.suffix == ".py" and file.is_file()), None)


def follow_imports(
    names: Iterable[str], search_path: Sequence[str], model_package: str = ""
) -> dict[str, Path]:
    """Return the file of each named module and of all that those import, libraries left out."""
    pending, files, seen = list(names), {}, {""}
    while pending:
        if (name := pending.pop()) in seen:
            continue
        seen.add(name)
        parent = name.rpartition(".")[0]
        pending.append(parent)
        if (file := find_source(name, search_path)) and not is_library(file, model_package):
            files[name] = file
            pending += imported_names(
                file.read_bytes(), name if file.stem == "__init__" else parent
            )
    return dict(sorted(files.items()))


@cache
def imported_names(code: bytes, package: str = "") -> tuple[str, ...]:
    """List what `code` imports, inside functions too. `from a import b` gives "a.b"."""

    def names(node: ast.AST) -> Iterator[str]:
        match node:
            case ast.Import():
                yield from (alias.name for alias in node.names)
            case ast.ImportFrom():
                with suppress(ImportError):  # a relative import outside any package
                    source = resolve_name("." * node.level + (node.module or ""), package)
                    yield from (f"{source}.{alias.name}" for alias in node.names)
            case ast.Call(args=[ast.Constant(str(name))]):
                if ast.unparse(node.func).endswith(("import_module", "__import__")):
                    yield name

    try:
        return tuple(name for node in ast.walk(ast.parse(code)) for name in names(node))
    except (SyntaxError, ValueError):
        return ()  # Importing it will name the error, if the model ever does.


@cache
def _installed_from_folders() -> frozenset[str]:
    """The packages that came from `pip install FOLDER`, which are a user's own (PEP 610)."""
    return frozenset(
        file.parts[0].removesuffix(".py")
        for distribution in metadata.distributions()
        if "dir_info" in (distribution.read_text("direct_url.json") or "")
        # conda's packages keep that record from the machine that built them.
        and "conda" not in (distribution.read_text("INSTALLER") or "")
        for file in distribution.files or ()
    )
