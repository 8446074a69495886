"""Writing a dataset to a folder, in the native format."""

import json
import tempfile
from pathlib import Path

from ece_bench.data.dataset import SPLITS, Dataset
from ece_bench.data.formats.native import to_record
from ece_bench.data.metadata import METADATA_FILE, Metadata
from ece_bench.errors import InputError


def write_dataset(dataset: Dataset, folder: str | Path) -> None:
    """Write the three splits, and `ece-bench.json` if they alone would load differently.

    Nothing is overwritten, and no file is left half-written.
    """
    folder = Path(folder)
    # The metadata is moved in first, so that an interrupted copy cannot load without it.
    names = [METADATA_FILE, *(f"{split}.jsonl" for split in SPLITS)]
    for name in names:
        if (folder / name).exists() or (folder / name).is_symlink():
            raise InputError(f"{folder / name} exists already; name another folder.")
    if folder.is_file():
        raise InputError(f"{folder} is a file; name a folder.")
    if empty := [split for split in SPLITS if not dataset.split(split)]:
        raise InputError(f"{dataset.name} has too few texts to write: {empty[0]} would be empty.")
    metadata = Metadata.of(dataset)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".") as scratch:
        if metadata != Metadata():
            content = metadata.model_dump_json(exclude_defaults=True, indent=1)
            Path(scratch, METADATA_FILE).write_text(content + "\n", encoding="utf-8", newline="\n")
        for split in SPLITS:
            with Path(scratch, f"{split}.jsonl").open("w", encoding="utf-8", newline="\n") as file:
                for example in dataset.split(split):
                    record = to_record(example.id, example.pairs, example.text)
                    file.write(json.dumps(record, ensure_ascii=False) + "\n")
        for name in names:
            if Path(scratch, name).exists():
                Path(scratch, name).rename(folder / name)
