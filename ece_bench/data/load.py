"""Loading a dataset: a built-in corpus, a folder of splits, or one file to be split."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from ece_bench.data import checks
from ece_bench.data.corpora import DATASETS, load_corpus
from ece_bench.data.dataset import SPLITS, Dataset
from ece_bench.data.folders import split_files
from ece_bench.data.language import majority_language
from ece_bench.data.metadata import Metadata
from ece_bench.data.options import reading_with
from ece_bench.data.problems import Problem, counted, log_findings, raise_first_error
from ece_bench.data.reading import gc_paused, problems_in, read_labelled
from ece_bench.data.splitting import EIGHT_ONE_ONE, hold_out_dev, stratified_split
from ece_bench.errors import InputError, unknown_name
from ece_bench.schema import Example

TOO_FEW = "splitting needs 3 different texts or more, so this can only be a --gold file."


@dataclass(frozen=True)
class Audit:
    """A dataset and every problem found in its files."""

    # Built from the records that have no error; None if there are none.
    dataset: Dataset | None
    problems: list[Problem]
    # What was left out or decided, where that is no fault of the files.
    notes: list[str] = field(default_factory=list)
    # The number of records that are left out of `dataset` for their errors.
    faulty_records: int = 0
    # The errors among `problems` that remain when those records are left out.
    dataset_errors: list[Problem] = field(default_factory=list)

    @property
    def errors(self) -> int:
        """The number of fatal problems."""
        return sum(problem.fatal for problem in self.problems)


def load_dataset(
    name_or_path: str | Path | Dataset,
    split_seed: int = 0,
    *,
    encoding: str | None = None,
    relations: str | Iterable[str] | None = None,
) -> Dataset:
    """Load a built-in dataset, a folder of splits, or one file, which is split by `split_seed`.

    A built-in name always means the built-in dataset; a folder of that name is `./name`. A Dataset
    is passed through. Its examples may have been changed, so its checksum is renewed, and it keeps
    a corpus's name only if it equals that. `encoding` and `relations` are those of `reading_with`.
    """
    if isinstance(given := name_or_path, Dataset):
        renewed = given.with_splits({split: given.split(split) for split in SPLITS})
        if given.name in DATASETS and load_corpus(given.name).checksum == renewed.checksum:
            return renewed
        return replace(renewed, name=_own_name(given.name))
    with reading_with(encoding, relations):
        audit = audit_dataset(given, split_seed)
    advice = "; `ece-bench data` lists them, and with --write DIR --drop-invalid leaves them out"
    raise_first_error(audit.problems, advice if audit.faulty_records else "")
    assert audit.dataset is not None
    if not all(map(audit.dataset.split, SPLITS)):
        raise InputError(f"{given}: {TOO_FEW}")
    log_findings(audit.notes, audit.problems)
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
    metadata = Metadata.read(path) if path.is_dir() else Metadata()
    paths = split_files(path)
    files, notes = read_labelled(list(paths.values()) or [path])
    if paths:
        checks.check_shared_texts(files)
    records = [record for file in files for record in file]
    valid = [[record.example for record in file if not record.is_faulty] for file in files]
    if not paths:
        splits = stratified_split(valid[0], EIGHT_ONE_ONE, split_seed)
    else:
        splits = dict(zip(paths, valid, strict=True))
    if "dev" not in splits:
        splits |= hold_out_dev(splits["train"], split_seed)
        notes.append(
            f"{path}: there is no dev file, so a tenth of train "
            f"({counted(len(splits['dev']), 'text')}, by seed {split_seed}) is held out as dev."
        )
    problems, faulty = problems_in(records), len(records) - sum(map(len, valid))
    if not any(valid):
        return Audit(None, problems, notes, faulty)
    texts = [example.text for examples in valid for example in examples]
    dataset = metadata.dataset(_name(path), splits, metadata.language or majority_language(texts))
    overall = _split_problems(dataset, path, paths)
    return Audit(dataset, problems + overall, notes, faulty, [p for p in overall if p.fatal])


def _split_problems(dataset: Dataset, path: Path, files: dict[str, Path]) -> list[Problem]:
    """Return the problems that lie in no one record."""
    splits: dict[str, tuple[Example, ...]] = {split: dataset.split(split) for split in SPLITS}
    if not (files or all(splits.values())):
        return [Problem(str(path), None, TOO_FEW, fatal=False)]
    if empty := [split for split in SPLITS if not splits[split]]:
        return [Problem(str(path), None, f"no valid text is left for {empty[0]}.")]
    if not any(example.pairs for example in dataset.train):
        return [Problem(str(path), None, "no text in train has a pair to learn from.")]
    problems = [
        problem
        for split in ("dev", "test")
        for problem in checks.without_pairs(splits[split], files.get(split, path), split)
    ]
    if cause := checks.near_zero_ceiling(dataset):
        problems.append(Problem(str(path), None, f"{cause} A run stops at this.", fatal=False))
    return problems


def _name(path: Path) -> str:
    """Name a dataset for results that may be shared: no path, and never a built-in's name."""
    name = path.resolve().name if path.is_dir() else Path(path.name.removesuffix(".gz")).stem
    return _own_name("".join(c if c.isprintable() else "_" for c in name).strip() or "data")


def _own_name(name: str) -> str:
    return f"own-{name}" if name.lower().replace("_", "-") in DATASETS else name
