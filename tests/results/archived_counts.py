"""`python -m tests.results.archived_counts` remakes the submitted rows of the reference results,
and the archives of each experiment.

It needs the corpora only for submissions, and for older cells that are not in the archive yet.
"""

from collections import defaultdict
from pathlib import Path

from ece_bench.results.archive import COUNTS_ARCHIVE, RUNS_ARCHIVE, archive_place, pack, unpack
from ece_bench.results.reading import read_cells
from ece_bench.results.record import COUNTS, RUN_FILE
from tests.results.submitted_rows import SUBMISSIONS, outdated

RESULTS = Path(__file__).parents[2] / "results"


def stored(folder):
    """By archive, the files that it holds."""
    return {path: unpack(path.read_bytes()) for path in folder.absolute().glob("*/*.tar.xz")}


def wanted(folder):
    """By archive, the files that it should hold."""
    archives = defaultdict(dict)
    # An experiment whose cells were deleted is still read from its archive.
    for cell in (cell for cell in read_cells(folder) if cell.path.is_dir()):
        counts = cell.counts()
        if "test" in counts:
            known = cell.known_counts("test")
            assert not known.problem, f"{cell.path}: {known.problem}"
            counts["test"] = known.counts
        experiment, member = archive_place(cell.path)
        archives[experiment / COUNTS_ARCHIVE][member] = COUNTS.dump_json(counts)
        archives[experiment / RUNS_ARCHIVE][member] = (cell.path / RUN_FILE).read_bytes()
    return dict(archives)


def remake(folder):
    before, after = stored(folder), wanted(folder)
    for archive in before.keys() - after.keys():
        archive.unlink()
    for archive, files in after.items():
        if files != before.get(archive):
            archive.write_bytes(pack(files))


if __name__ == "__main__":
    outdated(SUBMISSIONS, RESULTS, remake=True)
    remake(RESULTS)
