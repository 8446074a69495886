"""Finding a corpus's files in ECE_BENCH_DATA, or downloading them once into the cache."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ece_bench.errors import InputError
from ece_bench.helpers.environment import cache_dir

TIMEOUT_SECONDS = 20


@dataclass(frozen=True)
class Remote:
    """Files at a pinned address, each with its SHA-256."""

    name: str
    url: str
    files: Mapping[str, str]

    def folders(self) -> list[Path]:
        """List the folders to search. Only the last, in the cache, is ever written to."""
        given = os.environ.get("ECE_BENCH_DATA")
        roots = [Path(given).expanduser()] if given else []
        return [root / self.name for root in [*roots, cache_dir() / "data"]]

    def find(self, file: str) -> Path | None:
        """Return a local copy of `file`, if there is one, without checking it."""
        return next((f / file for f in self.folders() if (f / file).is_file()), None)

    def fetch(self, file: str) -> Path:
        """Return a copy of `file` with the right checksum, downloading it if necessary."""
        path, cached = self.find(file), self.folders()[-1] / file
        if path and hashlib.sha256(path.read_bytes()).hexdigest() == self.files[file]:
            return path
        if path and path != cached:
            raise InputError(
                f"{path}: the checksum differs from the published file's. Replace it with "
                f"{self.url}{file}, or give changed data as a dataset of your own, by its path."
            )
        return self._download(file, cached.parent)

    def _download(self, file: str, folder: Path) -> Path:
        import pooch

        downloader = pooch.HTTPDownloader(progressbar=True, timeout=TIMEOUT_SECONDS)
        try:
            known_hash = f"sha256:{self.files[file]}"
            return Path(pooch.retrieve(self.url + file, known_hash, file, folder, None, downloader))
        except ValueError:
            cause = "the downloaded file has the wrong checksum"
        except OSError as error:  # This includes the errors of requests.
            cause = error.strerror or type(error).__name__
        addresses = "".join(f"\n  {self.url}{name}" for name in self.files)
        raise InputError(
            f"Could not download {self.name} ({cause}). Fetch{addresses}\nand put them in "
            f"{folder}, or in DIR/{self.name} with ECE_BENCH_DATA=DIR."
        )
