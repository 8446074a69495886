"""Loading a dataset: a built-in corpus, a folder of splits, or one file to be split."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path

from ece_bench.data import checks
from ece_bench.data.corpora import DATASETS, load_corpus
from ece_bench.data.dataset import SPLITS, Dataset
from ece_bench.data.language import majority_language
from ece_bench.data.metadata import Metadata
from ece_bench.data.problems import Problem, SourceRecord, raise_first_error
from ece_bench.data.reading import gc_paused, read_records
from ece_bench.data.splitting import EIGHT_ONE_ONE, stratified_split
from ece_bench.errors import InputError, unknown_name

# The file names that are recognised as each split.
STEMS = {"train": ("train",), "dev": ("dev", "valid", "validation", "val"), "test": ("test",)}
SUFFIXES = (".jsonl", ".jsonl.gz", ".json", ".json.gz", ".txt")

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Audit:
    """A dataset and every problem found in its files."""

    # Built from the valid records; None if they leave a split empty.
    dataset: Dataset | None
    problems: list[Problem]

    @property
    def errors(self) -> int:
        """The number of fatal problems."""
        return sum(problem.fatal for problem in self.problems)


def load_dataset(name_or_path: str | Path | Dataset, split_seed: int = 0) -> Dataset:
    """Load a built-in dataset, a folder of splits, or one file, which is split by `split_seed`.

    A built-in name always means the built-in dataset; a folder of that name is `./name`. A Dataset
    is passed through, with its checksum renewed in case its examples were changed.
    """
    if isinstance(given := name_or_path, Dataset):
        renewed = given.with_splits({split: given.split(split) for split in SPLITS})
        is_changed = renewed.checksum != given.checksum
        return replace(renewed, name=_own_name(given.name)) if is_changed else renewed
    audit = audit_dataset(given, split_seed)
    problems = audit.problems
    raise_first_error(problems, "; `ece-bench data` lists them")
    assert audit.dataset is not None
    if problems:
        logger.warning("Warning: %s (`ece-bench data` lists all %d.)", problems[0], len(problems))
    return audit.dataset


def audit_dataset(name_or_path: str | Path, split_seed: int = 0) -> Audit:
    """Like `load_dataset`, but return every problem instead of raising the first error."""
    if isinstance(name_or_path, str) and name_or_path in DATASETS:
        return Audit(load_corpus(name_or_path), [])
    return _audit_path(_existing_path(name_or_path), split_seed)


def _existing_path(name_or_path: str | Path) -> Path:
    path = Path(name_or_path).expanduser()
    if name_or_path and path.exists():
        return path
    if path.suffix or str(name_or_path) != path.name:
        raise InputError(f"{name_or_path}: no such file or folder.")
    error = unknown_name("dataset", str(name_or_path), DATASETS)
    raise InputError(f"{error} There is no file or folder of that name either.")


@gc_paused()
def _audit_path(path: Path, split_seed: int) -> Audit:
    problems: list[Problem] = []
    metadata = Metadata.read(path) if path.is_dir() else Metadata()
    if path.is_dir():
        files = {split: _read(_split_file(path, split), problems) for split in SPLITS}
        records = [record for file in files.values() for record in file]
        splits = {split: [record.example for record in file] for split, file in files.items()}
        problems += checks.texts_in_two_files(records)
    else:
        records = _read(path, problems)
        splits = stratified_split((r.example for r in records), EIGHT_ONE_ONE, split_seed)
        if not all(splits.values()) and not problems:
            problems.append(Problem(str(path), None, "splitting needs 3 different texts or more."))
    if not any(example.pairs for example in splits["train"]) and not problems:
        problems.append(Problem(str(path), None, "no text in train has a pair to learn from."))
    texts = [record.example.text for record in records]
    language = metadata.language or majority_language(texts)
    problems += checks.misspelt_labels(records)
    problems += checks.mixed_languages(texts, language, path)
    problems.sort(key=lambda problem: (problem.file, problem.line or 0))
    dataset = metadata.dataset(_name(path), splits, language) if all(splits.values()) else None
    return Audit(dataset, problems)


def _read(file: Path, problems: list[Problem]) -> list[SourceRecord]:
    records = read_records(file, problems)
    for index, record in enumerate(records):
        if not record.example.text.strip():
            problems.append(record.problem("the text is empty.", fatal=False))
        records[index] = checks.with_offsets(record, problems)
    return records


def _split_file(folder: Path, split: str) -> Path:
    if (folder / f"{split}.jsonl").is_file():
        return folder / f"{split}.jsonl"
    names = {stem + suffix for stem in STEMS[split] for suffix in SUFFIXES}
    found = sorted(file for file in folder.iterdir() if file.name.lower() in names)
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(f"{folder}: both {found[0].name} and {found[1].name} could be {split}.")
    raise InputError(
        f"{folder}: there is no {split}.jsonl. A dataset is a folder that holds train.jsonl, "
        "dev.jsonl and test.jsonl, or one file, which is then split."
    )


def _name(path: Path) -> str:
    """Name a dataset for results that may be shared: no path, and never a built-in's name."""
    name = path.resolve().name if path.is_dir() else Path(path.name.removesuffix(".gz")).stem
    return _own_name("".join(c if c.isprintable() else "_" for c in name).strip() or "data")


def _own_name(name: str) -> str:
    return f"own-{name}" if name.lower().replace("_", "-") in DATASETS else name
