"""Finding the files of a dataset folder's splits."""

from pathlib import Path

from ece_bench.data.formats import brat
from ece_bench.errors import InputError

# The names that are recognised as each split. With no suffix, it is a folder of brat files.
STEMS = {"train": ("train",), "dev": ("dev", "valid", "validation", "val"), "test": ("test",)}
SUFFIXES = (".jsonl", ".json", ".csv", ".tsv", ".txt", ".xlsx")


def split_files(path: Path) -> dict[str, Path]:
    """Return the file of each split; dev is optional. One file or brat folder gives no splits."""
    if not path.is_dir():
        return {}
    found = {split: file for split in STEMS if (file := _split_file(path, split))}
    if "train" in found and "test" in found:
        return found
    if not any(file.is_dir() for file in found.values()) and brat.is_brat(path):
        return {}
    raise InputError(
        f"{path}: there is no {'test' if 'train' in found else 'train'}.jsonl, .csv or the like. "
        "A dataset is a folder with train, test and perhaps dev files, or else one file or a "
        "folder of brat files, which is then split."
    )


def _split_file(folder: Path, split: str) -> Path | None:
    if (folder / f"{split}.jsonl").is_file():
        return folder / f"{split}.jsonl"
    names = {stem + suffix for stem in STEMS[split] for suffix in SUFFIXES}
    found = sorted(
        file
        for file in folder.iterdir()
        if file.name.lower().removesuffix(".gz") in names
        or (file.name.lower() in STEMS[split] and file.is_dir() and brat.is_brat(file))
    )
    if len(found) > 1:
        raise InputError(f"{folder}: both {found[0].name} and {found[1].name} could be {split}.")
    return found[0] if found else None
