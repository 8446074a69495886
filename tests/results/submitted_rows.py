"""The reference results' submitted rows, which are made from the folders in `submissions/`."""

import gzip
import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from ece_bench.results.reading import read_cells
from ece_bench.results.record import PREDICTIONS_FILE
from ece_bench.runner.submission import SUBMITTED, score_submission

SUBMISSIONS = Path(__file__).parents[2] / "submissions"


def entries(submissions):
    return sorted(path for path in submissions.iterdir() if path.is_dir())


def contents(results):
    """By place, all that each submitted cell says, apart from the release that scored it."""
    return {
        cell.path.relative_to(results).as_posix(): (
            cell.record.model_dump(exclude={"versions"}),
            cell.counts(),
            list(
                map(
                    json.loads,
                    gzip.decompress((cell.path / PREDICTIONS_FILE).read_bytes()).splitlines(),
                )
            ),
        )
        for cell in read_cells(results)
        if cell.record.experiment == SUBMITTED or cell.record.declaration
    }


def outdated(submissions, results, remake=False):
    """List the submitted cells in `results` that recomputing does not give. `remake` mends them."""
    with TemporaryDirectory() as name:
        fresh = Path(name)
        for entry in entries(submissions):
            score_submission(entry, fresh)
        wanted, stored = contents(fresh), contents(results)
        places = sorted(
            place for place in wanted | stored if wanted.get(place) != stored.get(place)
        )
        if places and remake:
            for folder in results.glob(f"{SUBMITTED}@*"):
                shutil.rmtree(folder)
            for folder in fresh.iterdir():
                shutil.copytree(folder, results / folder.name, ignore=shutil.ignore_patterns(".*"))
    return places
