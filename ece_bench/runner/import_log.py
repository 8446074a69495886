"""Recording the user's files that a worker imports, which finds those imported dynamically."""

import json
import os
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType

from ece_bench.helpers.atomic import replacing
from ece_bench.registry import ModelEntry
from ece_bench.results.sources import OWN_PACKAGES, digest, edited_files, is_library


class ImportLog:
    """Hooks this process's imports for good, so only a worker may make one."""

    def __init__(self) -> None:
        self._imported: list[tuple[str, Path, str]] = []
        self._earlier: dict[str, str] = {}
        self._entry: ModelEntry | None = None
        self._static: dict[str, str] = {}
        self._file: Path | None = None
        cached_code = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            file, package = Path(loader.path), self._entry.package if self._entry else ""
            if name.partition(".")[0] in OWN_PACKAGES or is_library(name, file, package):
                return cached_code(loader, name)
            # Cached bytecode misses an edit that keeps the file's size within one second.
            code = file.read_bytes()
            self._imported.append((name, file, digest(code)))
            self._save()
            return loader.source_to_code(code, loader.path)

        SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]

    def resume(self, file: Path, entry: ModelEntry, static: dict[str, str]) -> bool:
        """Keep the log in `file`. Return False if an interrupted attempt ran other code.

        `static` has the digests that the cell's config already holds.
        """
        self._file, self._entry, self._static = file, entry, static
        try:
            earlier = json.loads(file.read_bytes()) if file.exists() else {}
        except ValueError:
            return False
        if edited_files(earlier, entry):
            return False
        self._earlier = earlier
        return True

    def dynamic_sources(self) -> dict[str, str]:
        """Return the digest of each file that no `import` statement shows, by relative path."""
        assert self._entry
        return self._earlier | {
            os.path.relpath(file, self._entry.file.parent): file_digest
            for name, file, file_digest in self._imported
            if self._static.get(name) != file_digest
        }

    def _save(self) -> None:
        if self._file and self._file.parent.is_dir():
            with replacing(self._file) as partial:
                partial.write_text(json.dumps(self.dynamic_sources()), encoding="utf-8")
