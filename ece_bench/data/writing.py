"""Writing a dataset out in the native layout."""

import json
import tempfile
from pathlib import Path

from ece_bench.data.dataset import SPLITS, Dataset
from ece_bench.data.formats.native import to_record
from ece_bench.errors import InputError


def write_dataset(dataset: Dataset, folder: str | Path) -> None:
    """One file a split, with offsets. It overwrites nothing and leaves no half-written file."""
    folder = Path(folder)
    names = {split: f"{split}.jsonl" for split in SPLITS}
    for name in names.values():
        if (folder / name).exists() or (folder / name).is_symlink():
            raise InputError(f"{folder / name} exists already; name another folder.")
    if folder.is_file():
        raise InputError(f"{folder} is a file; name a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".") as scratch:
        for split, name in names.items():
            with Path(scratch, name).open("w", encoding="utf-8", newline="\n") as file:
                for example in dataset.split(split):
                    record = to_record(example.id, example.pairs, example.text)
                    file.write(json.dumps(record, ensure_ascii=False) + "\n")
        for name in names.values():
            Path(scratch, name).rename(folder / name)
