"""`python -m tests.results.archived_counts` remakes each reference experiment's `counts.tar.xz`.

It needs the corpora only for the cells that lack counts by type and are not in the archive yet.
"""

from collections import defaultdict
from pathlib import Path

from ece_bench.results.archive import ARCHIVE_FILE, archive_place, pack, unpack
from ece_bench.results.reading import read_cells
from ece_bench.results.record import COUNTS

RESULTS = Path(__file__).parents[2] / "results"


def stored(folder):
    """By archive, the files that it holds."""
    return {path: unpack(path.read_bytes()) for path in folder.absolute().glob(f"*/{ARCHIVE_FILE}")}


def wanted(folder):
    """By archive, the files that it should hold."""
    archives = defaultdict(dict)
    for cell in read_cells(folder):
        counts = cell.counts()
        if "test" in counts:
            counts["test"].by_type = cell.type_counts("test")
        archive, member = archive_place(cell.path)
        archives[archive][member] = COUNTS.dump_json(counts)
    return dict(archives)


def remake(folder):
    before, after = stored(folder), wanted(folder)
    for archive in before.keys() - after.keys():
        archive.unlink()
    for archive, files in after.items():
        if files != before.get(archive):
            archive.write_bytes(pack(files))


if __name__ == "__main__":
    remake(RESULTS)
