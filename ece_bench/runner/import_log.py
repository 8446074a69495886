"""Recording the user's files that a worker runs, which finds those that no `import` line shows."""

import json
import os
import re
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import Any

from ece_bench.errors import TrainingError
from ece_bench.helpers import modules
from ece_bench.registry import ModelEntry
from ece_bench.results.sources import edited_sources


class ImportLog:
    """Sees imports, files run by path, and the scripts that a subprocess is started on.

    It hooks this process for good, so only a worker may make one.
    """

    def __init__(self) -> None:
        self._entry: ModelEntry | None = None
        self._file: Path | None = None
        self._unwritten: list[tuple[str, Path, str | None]] = []
        self._importing = ""
        ours = (modules.find_source(package, sys.path) for package in modules.OWN_PACKAGES)
        self._own_folders = [file.parent for file in ours if file]
        self._temporary = Path(tempfile.gettempdir()).resolve()
        self._older: set[str] | None = None
        with suppress(PermissionError):  # A shared host may hide the folder's entries.
            self._older = {path.name for path in self._temporary.iterdir()}
        cached_code = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            if name.partition(".")[0] in modules.OWN_PACKAGES or self._is_library(loader.path):
                return cached_code(loader, name)
            # Cached bytecode misses an edit that keeps the file's size within one second.
            self._importing = name
            return loader.source_to_code(loader.get_data(loader.path), loader.path)

        SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]
        sys.addaudithook(self._audit)

    def can_resume(self, file: Path, entry: ModelEntry) -> bool:
        """Whether the code that an earlier attempt logged in `file` is unchanged."""
        try:
            return not any(edited_sources({s: digest}, entry) for s, digest in _read(file))
        except ValueError:
            return False

    def start(self, file: Path, entry: ModelEntry) -> None:
        """Append to `file` from now on. Forked processes do so too."""
        self._file, self._entry = file, entry
        self._write()

    def dynamic_sources(self, static: Mapping[str, str]) -> dict[str, str]:
        """Return the digest of each source that has run and that `static` does not list."""
        assert self._file and self._entry
        digests = dict(static)
        for source, digest in _read(self._file):
            if digests.setdefault(source, digest) != digest:
                raise TrainingError(f"{source} was edited while this cell ran. Run it again.")
        # A file that is gone already was generated for this run.
        folder = self._entry.file.parent
        return {
            source: digest
            for source, digest in digests.items()
            if source not in static and (not source.endswith(".py") or (folder / source).exists())
        }

    def _is_library(self, path: str | Path) -> bool:
        return modules.is_library(Path(path), self._entry.package if self._entry else "")

    def _is_temporary(self, file: Path) -> bool:
        """Whether `file` lies in a temporary folder that was made after this worker started."""
        if self._older is None or not file.is_relative_to(self._temporary):
            return False
        return file.relative_to(self._temporary).parts[0] not in self._older

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "compile" and str(arguments[1]).endswith(".py"):
            name, self._importing = self._importing, ""
            self._note(name, Path(arguments[1]))
        elif event in ("subprocess.Popen", "os.system"):
            command, folder = arguments[1:3] if event == "subprocess.Popen" else (arguments, None)
            for word in map(str, command):
                for script in {word, *re.findall(r"[^\s'\"]+\.py\b", word)}:
                    self._note_script(Path(os.fsdecode(folder or ""), script))

    def _note_script(self, script: Path) -> None:
        if script.suffix == ".py" and os.path.isfile(script):  # noqa: PTH113 (takes any length)
            names = modules.imported_names(script.read_bytes())
            for file in (script, *modules.follow_imports(names, [str(script.parent)]).values()):
                self._note("", file)

    def _note(self, name: str, file: Path) -> None:
        is_own = any(map(file.is_relative_to, self._own_folders))
        if not (is_own or self._is_library(file) or self._is_temporary(file.resolve())):
            self._unwritten.append((name, file.resolve(), modules.file_digest(file)))
            self._write()

    def _write(self) -> None:
        while self._file and self._entry and self._file.parent.is_dir() and self._unwritten:
            name, file, digest = self._unwritten.pop()
            found = modules.find_source(name, self._entry.search_path) if name else None
            path = Path(os.path.relpath(file, self._entry.file.parent.resolve()))
            source = name if found and found.resolve() == file else str(path)
            # What lies in a hidden folder, such as a cache or the work folder, is generated.
            is_hidden = any(part.startswith(".") and part != ".." for part in path.parts)
            if digest and file != self._entry.file and (source == name or not is_hidden):
                with self._file.open("a", encoding="utf-8") as log:
                    log.write(json.dumps([source, digest]) + "\n")


def _read(file: Path) -> Iterator[tuple[str, str]]:
    for line in file.read_bytes().splitlines() if file.exists() else ():
        source, digest = json.loads(line)
        yield source, digest
