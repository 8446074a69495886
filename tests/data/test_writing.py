from dataclasses import replace

import pytest

from ece_bench.data import SPLITS, audit_dataset, load_dataset, write_dataset
from ece_bench.errors import InputError
from ece_bench.results.identity import data_record
from tests.data.builders import english, lines, pair, record, write


@pytest.mark.parametrize("name", ["sample", "ece-ccks", "causal-news"])
def test_a_written_dataset_keeps_its_protocol(name, tmp_path, request):
    if name != "sample":
        request.getfixturevalue("shared_data")
    original = load_dataset(name)
    write_dataset(original, tmp_path)
    copy = load_dataset(tmp_path)
    assert (copy.checksum, copy.labels) == (original.checksum, original.labels)
    assert data_record(copy).protocol == data_record(original).protocol
    for split in SPLITS:
        for first in (False, True):
            read, expected = (d.as_read(split, first_segment=first) for d in (copy, original))
            assert read == expected
    assert replace(copy, name=name) == original


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"language": "zh"},
        {"max_characters": 5},
        {"segment_separator": " so "},
        {"scorers": ("strict", "released")},
        {"synthetic": True},
    ],
    ids=str,
)
def test_metadata_is_written_only_when_it_is_needed(tmp_path, change):
    dataset = replace(load_dataset(write(tmp_path / "mine.jsonl", english(20))), **change)
    write_dataset(dataset, tmp_path / "mine")
    assert (tmp_path / "mine" / "ece-bench.json").exists() == bool(change)
    assert load_dataset(tmp_path / "mine") == dataset


def test_labels_added_to_a_copy_follow_the_listed_ones(tmp_path):
    sample = load_dataset("sample")
    write_dataset(sample, tmp_path)
    for split, type in (("train", "b"), ("dev", "a"), ("test", "c")):
        with (tmp_path / f"{split}.jsonl").open("a", encoding="utf-8") as file:
            file.write(lines([record("new", f"铜{type}", pair(f"{type} metal=铜", "干旱"))]))
    labels = audit_dataset(tmp_path).dataset.labels
    assert labels.types == (*sample.labels.types, "a", "b")
    assert labels.roles == (*sample.labels.roles, "metal")


@pytest.mark.parametrize("name", ["test.jsonl", "ece-bench.json"])
def test_nothing_is_overwritten(tmp_path, name):
    mine = write(tmp_path / name, english(1))
    before = mine.read_bytes()
    with pytest.raises(InputError, match=f"{name} exists already"):
        write_dataset(load_dataset("sample"), tmp_path)
    assert (list(tmp_path.iterdir()), mine.read_bytes()) == ([mine], before)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "ends too early"),
        ('{\n"synthetic" true}', "line 2: not valid JSON"),
        ("[]", "valid dictionary"),
        ('{"language": "zh", "language": "en"}', "given twice"),
        ('{"max_character": 5}', "Did you mean 'max_characters'"),
        ('{"max_characters": 0}', "max_characters: .*greater than 0"),
        ('{"max_characters": true}', "max_characters: .*integer"),
        ('{"segment_separator": ""}', "segment_separator: "),
        ('{"language": "fr"}', "language: .*'zh' or 'en'"),
        ('{"scorers": ["released"]}', "scorers: the first must be 'strict'"),
        ('{"scorers": ["strict", "mine"]}', "scorers.1: .*'released'"),
        ('{"types": ["up", "up"]}', "types: 'up' is listed twice"),
        ('{"roles": ["\\ud800"]}', "roles.0: "),
    ],
)
def test_bad_metadata_names_the_file_and_the_cause(tmp_path, content, cause):
    for number, split in enumerate(SPLITS):
        write(tmp_path / f"{split}.jsonl", english(1, start=number))
    (tmp_path / "ece-bench.json").write_text(content)
    with pytest.raises(InputError, match=rf"ece-bench\.json.*{cause}"):
        load_dataset(tmp_path)


def test_too_few_texts_for_three_splits_are_not_written(tmp_path):
    (tmp_path / "a.csv").write_text("text,cause,effect\nFrost hit tea.,Frost,hit tea\n")
    with pytest.raises(InputError, match="dev would be empty"):
        write_dataset(audit_dataset(tmp_path / "a.csv").dataset, tmp_path / "out")
    assert not (tmp_path / "out").exists()
