"""A user's dataset: a folder of splits, or one file to be split."""

import logging
from collections.abc import Iterator
from pathlib import Path

from ece_bench.data.corpora import DATASETS
from ece_bench.data.dataset import SPLITS, Dataset
from ece_bench.data.language import LANGUAGE_NAMES, language_of
from ece_bench.data.overlap import text_key
from ece_bench.data.problems import Problem, refuse_fatal, short_repr
from ece_bench.data.reading import (
    SourceRecord,
    collector_paused,
    misspelt_labels,
    read_rows,
    with_offsets,
)
from ece_bench.data.splitting import EIGHT_ONE_ONE, stratified_split
from ece_bench.errors import InputError
from ece_bench.schema import Labels, Language

STEMS = {"train": ("train",), "dev": ("dev", "valid", "validation", "val"), "test": ("test",)}
SUFFIXES = (".jsonl", ".jsonl.gz", ".json", ".json.gz", ".txt")

logger = logging.getLogger(__name__)


def load(path: Path, split_seed: int = 0) -> Dataset:
    dataset, problems = examine(path, split_seed)
    refuse_fatal(problems, "; `ece-bench data` lists them")
    assert dataset is not None
    if problems:
        logger.warning("Warning: %s (`ece-bench data` lists all %d.)", problems[0], len(problems))
    return dataset


@collector_paused()
def examine(path: Path, split_seed: int = 0) -> tuple[Dataset | None, list[Problem]]:
    """Every problem, and the dataset that the readable records make, if they make one."""
    problems: list[Problem] = []
    if path.is_dir():
        files = {split: _read(_split_file(path, split), problems) for split in SPLITS}
        rows = [row for file in files.values() for row in file]
        splits = {split: [row.example for row in file] for split, file in files.items()}
        problems += _shared_texts(files)
    else:
        rows = _read(path, problems)
        splits = stratified_split((row.example for row in rows), EIGHT_ONE_ONE, split_seed)
        if not all(splits.values()) and not problems:
            problems.append(Problem(str(path), None, "splitting needs 3 different texts or more."))
    if not any(example.pairs for example in splits["train"]) and not problems:
        problems.append(Problem(str(path), None, "no text in train has a pair to learn from."))
    problems += misspelt_labels(rows)
    language = _language(rows, path, problems)
    problems.sort(key=lambda problem: (problem.file, problem.line or 0))
    if not all(splits.values()):
        return None, problems
    # A model never sees test labels, so one that is only there is a miss for every model.
    labels = Labels.seen_in(splits["train"] + splits["dev"])
    return Dataset.of(_name(path), splits, labels=labels, language=language), problems


def _read(file: Path, problems: list[Problem]) -> list[SourceRecord]:
    rows = read_rows(file, problems)
    for index, row in enumerate(rows):
        if not row.example.text.strip():
            problems.append(Problem(row.file, row.line, "the text is empty.", fatal=False))
        rows[index] = with_offsets(row, problems)
    return rows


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


def _shared_texts(files: dict[str, list[SourceRecord]]) -> Iterator[Problem]:
    earlier: dict[str, SourceRecord] = {}
    for rows in files.values():
        for row in rows:
            first = earlier.setdefault(text_key(row.example.text), row)
            if first.file != row.file:
                message = (
                    f"the text of id {short_repr(row.example.id)} is shared between splits: "
                    f"it is also in {Path(first.file).name}, line {first.line}."
                )
                yield Problem(row.file, row.line, message, fatal=False)


def _language(rows: list[SourceRecord], path: Path, problems: list[Problem]) -> Language:
    chinese = sum(language_of(row.example.text) == "zh" for row in rows)
    language: Language = "zh" if 2 * chinese > len(rows) else "en"
    others = min(chinese, len(rows) - chinese)
    if 20 * others > len(rows):
        message = (
            f"the default encoder will be {LANGUAGE_NAMES[language]}, but {others:,} of "
            f"{len(rows):,} texts are not; name a multilingual one with --set encoder.name=NAME."
        )
        problems.append(Problem(str(path), None, message, fatal=False))
    return language


def _name(path: Path) -> str:
    """Results are shared, so the name holds no path; and it never passes for a built-in's."""
    name = path.resolve().name if path.is_dir() else Path(path.name.removesuffix(".gz")).stem
    name = "".join(c if c.isprintable() else "_" for c in name).strip() or "data"
    return f"own-{name}" if name.lower().replace("_", "-") in DATASETS else name
