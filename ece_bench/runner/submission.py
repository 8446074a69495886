"""Checking a submission to the leaderboard, and making its rows from its predictions."""

import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from ece_bench.config.yaml_file import locating_errors, read_yaml
from ece_bench.data import DATASETS, read_predictions
from ece_bench.data.problems import short_repr
from ece_bench.errors import InputError, unknown_name
from ece_bench.registry import model_names
from ece_bench.results.reading import StoredCell, read_cells
from ece_bench.results.record import IMPORTED, PREDICTIONS_FILE, RUN_FILE, Declaration
from ece_bench.results.reference import is_reference
from ece_bench.runner.importing import import_predictions
from ece_bench.runner.store import cell_lock, publishing

DECLARATION_FILE = "submission.yaml"
# The experiment of every submitted row.
SUBMITTED = "submitted"


def score_submission(
    folder: str | Path, out: str | Path, *, replace: bool = False
) -> list[StoredCell]:
    """Check a submission, compute its scores, and store a row for each of its corpora.

    Nothing is stored unless the whole submission is good.

    Args:
        folder: Holds `submission.yaml` and, for each corpus, a folder of test predictions with one
            file for each seed. Its name is the row's.
        out: The results folder.
        replace: Whether to replace the rows of an earlier submission of this name.
    """
    folder, out = Path(folder).expanduser(), Path(out).expanduser()
    name, declaration, files = read_submission(folder)
    rows = {corpus: out / f"{SUBMITTED}@{corpus}" / IMPORTED / name for corpus in files}
    for row in rows.values():
        if is_reference(row):
            raise InputError(f"{out} is among the reference results. Name another with --out.")
        if row.exists() and not replace:
            raise InputError(f"{row} already holds a row. Pass --replace to replace it.")
    with TemporaryDirectory() as scratch:
        made = {c: import_predictions(files[c], name, out=scratch, dataset=c) for c in files}
        for corpus, row in rows.items():
            with cell_lock(row), publishing(row) as new:
                for cell in made[corpus]:
                    _copy_as_submitted(cell, declaration, new / cell.path.name)
    return [cell for row in rows.values() for cell in read_cells(row)]


def read_submission(folder: Path) -> tuple[str, Declaration, dict[str, list[Path]]]:
    """Return a submission's name, declaration and files by corpus. This needs no corpus."""
    if not (file := folder / DECLARATION_FILE).is_file():
        keys = ", ".join(Declaration.model_fields)
        raise InputError(f"{file}: no such file. A submission declares its {keys} there.")
    with locating_errors(file):
        declaration = Declaration.parse(read_yaml(file), str(file))
    name = folder.resolve().name
    if not re.fullmatch(r"[a-z0-9]+([.-][a-z0-9]+)*", name) or name in model_names():
        raise InputError(
            f"Rename the folder {short_repr(name)}. Its name is the row's, so it takes lower-case "
            "letters, digits, - and ., and must differ from every installed model's."
        )
    entries = [path for path in _visible(folder) if path.name not in (file.name, "README.md")]
    if not entries or not all(map(Path.is_dir, entries)):
        raise InputError(
            f"{folder}: the predictions for each corpus go in a folder of its name, as in "
            f"ece-ccks/seed-0.jsonl. Only {DECLARATION_FILE} and README.md stand beside those."
        )
    return name, declaration, {path.name: _prediction_files(path) for path in entries}


def _prediction_files(folder: Path) -> list[Path]:
    if folder.name not in DATASETS:
        raise InputError(f"{folder}: {unknown_name('corpus', folder.name, DATASETS)}")
    if not (files := _visible(folder)):
        raise InputError(f"{folder}: holds no prediction file.")
    for file in (file for file in files if read_predictions(file).texts):
        raise InputError(
            f"{file}: holds the corpus's texts, which may not be passed on. Leave out each "
            f"record's `text`, or use the {PREDICTIONS_FILE} that `ece-bench import` writes."
        )
    return files


def _visible(folder: Path) -> list[Path]:
    """List a folder's entries, shorter names first so that seed-9 comes before seed-10."""
    entries = (path for path in folder.iterdir() if not path.name.startswith("."))
    return sorted(entries, key=lambda path: (len(path.name), path.name))


def _copy_as_submitted(cell: StoredCell, declaration: Declaration, target: Path) -> None:
    # Without the digest of our code, the same submission gives the same files.
    versions = {"ece-bench": cell.record.versions["ece-bench"]}
    changes = {"experiment": SUBMITTED, "declaration": declaration, "versions": versions}
    shutil.copytree(cell.path, target)
    record = cell.record.model_copy(update=changes)
    (target / RUN_FILE).write_text(record.model_dump_json(indent=1) + "\n", encoding="utf-8")
