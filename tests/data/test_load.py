import pytest

from ece_bench.data import SPLITS, audit_dataset, describe, load_dataset
from ece_bench.data.dataset import default_main_metric
from ece_bench.errors import InputError
from ece_bench.schema import Example
from tests.data.builders import english, pair, record, write


def test_one_file_is_split_by_seed_and_stratified(tmp_path):
    path = write(tmp_path / "mine.jsonl", english(200))
    dataset = load_dataset(path)
    assert (dataset.name, dataset.language, dataset.max_characters) == ("mine", "en", None)
    splits = [dataset.split(split) for split in SPLITS]
    assert [len(split) for split in splits] == [160, 20, 20]
    assert [sum(e.pairs[0].cause.type == "halt" for e in split) for split in splits] == [40, 5, 5]
    assert load_dataset(path, split_seed=1).test != dataset.test


def test_equal_texts_stay_on_one_side(tmp_path):
    again = [
        {**r, "id": f"{r['id']}b", "text": r["text"].replace("day", " DAY")} for r in english(30)
    ]
    dataset = load_dataset(write(tmp_path / "mine.jsonl", english(30) + again))
    for split in SPLITS:
        ids = {example.id for example in dataset.split(split)}
        assert {id.removesuffix("b") for id in ids} == {id[:-1] for id in ids if "b" in id}
        assert len(ids) == 2 * sum("b" in id for id in ids)


def test_models_are_not_told_the_labels_of_test(tmp_path):
    write(tmp_path / "train.jsonl", english(4))
    write(tmp_path / "valid.json", [record(1, "nothing happened")])
    write(tmp_path / "test.jsonl", [record(1, "rain in Peru", pair("rain place=Peru", "up"))])
    dataset = load_dataset(tmp_path)
    assert (dataset.labels.types, dataset.labels.roles) == (("down", "halt", "up"), ("item",))
    assert dataset.test[0].pairs[0].cause.type == "rain"


def test_a_users_dataset_does_not_pass_for_a_built_in(tmp_path):
    assert load_dataset(write(tmp_path / "ECE-CCKS.jsonl", english(3))).name == "own-ECE-CCKS"


def test_every_problem_is_found_at_once_by_line(tmp_path):
    shifted = record(12, "oil and gas", pair("down item=gas", "up"))
    shifted["pairs"][0]["cause"]["arguments"][0].update(start=0, end=3)
    train = [
        *english(1),
        record(11, "oil", pair("down item=coal", "up")),
        shifted,
        record(0, "again"),
        {"id": 13, "text": "no pairs key"},
        record(14, "gas", pair("Down", "up")),
        record(15, "the soil", pair("down item=oil", "up")),
    ]
    write(tmp_path / "train.jsonl", train)
    write(tmp_path / "dev.jsonl", english(1, start=50))
    write(tmp_path / "test.jsonl", english(1))
    expected = [
        (1, False, "also in train.jsonl, line 1"),
        (2, True, "'coal' is not in its text"),
        (3, True, "0:3 is 'oil'"),
        (4, True, "'0' is repeated"),
        (5, True, "neither 'pairs'"),
        (6, True, "'Down' differs from 'down'"),
        (7, False, "inside a longer word"),
    ]
    for problem, (line, fatal, words) in zip(
        audit_dataset(tmp_path).problems, expected, strict=True
    ):
        assert (problem.line, problem.fatal) == (line, fatal)
        assert words in problem.message
    with pytest.raises(InputError, match=r"train.jsonl, line 2: .*5 problems"):
        load_dataset(tmp_path)


def test_the_rarer_spelling_is_the_faulty_one_in_every_record(tmp_path):
    odd = [record(f"x{n}", f"gas {n}", pair("Down", "up")) for n in range(2)]
    audit = audit_dataset(write(tmp_path / "a.jsonl", odd + english(12)))
    assert ([p.line for p in audit.problems], audit.faulty_records) == ([1, 2], 2)


def test_dev_is_held_out_of_train_in_any_format(tmp_path, caplog):
    rows = "".join(f"rain {n} made floods,rain,floods\n" for n in range(40))
    (tmp_path / "Train.csv").write_text("text,cause,effect\n" + rows)
    write(tmp_path / "test.json", [{"text": "heat made fire", "cause": "heat", "effect": "fire"}])
    dataset = load_dataset(tmp_path)
    assert [len(dataset.split(split)) for split in SPLITS] == [36, 4, 1]
    assert "a tenth of train (4 texts, by seed 0) is held out as dev" in caplog.text
    assert load_dataset(tmp_path).dev == dataset.dev != load_dataset(tmp_path, 1).dev


def test_a_split_with_no_pair_and_a_repeated_pair_are_named(tmp_path):
    twice = pair("down item=oil", "up item=gas")
    write(tmp_path / "train.jsonl", [*english(3), record(9, "oil, gas", twice, twice)])
    write(tmp_path / "dev.jsonl", [record(1, "nothing")])
    write(tmp_path / "test.jsonl", [record(1, "nothing else")])
    found = [str(p).removeprefix(f"{tmp_path}/") for p in audit_dataset(tmp_path).problems]
    assert [message.partition(", so")[0] for message in found] == [
        "train.jsonl, line 4: a pair is listed twice",
        "dev.jsonl: no text in dev has a pair",
        "test.jsonl: no text in test has a pair",
    ]


@pytest.mark.parametrize(("repeating", "metric"), [(0, "ece"), (1, "ece"), (2, "pair")])
def test_the_main_metric_is_pair_if_over_a_twentieth_repeat_a_type_pair(repeating, metric):
    same, other = pair("A", "B"), pair("B", "A")
    causal = [Example("", "", (same, same if n < repeating else other)) for n in range(20)]
    assert default_main_metric(causal + [Example("", "")] * 100) == metric


def test_sentences_that_are_labelled_differently_are_counted(tmp_path):
    one, other = pair("A p=a", "B"), pair("A p=b", "B")
    write(tmp_path / "train.jsonl", [record(1, "a b#x", one), record(2, "b a", one)])
    write(tmp_path / "dev.jsonl", [record(1, "b a", one), record(2, "a", one)])
    write(tmp_path / "test.jsonl", [record(1, "a b#y", other), record(2, "a b", one)])
    (tmp_path / "ece-bench.json").write_text('{"segment_separator": "#", "main_metric": "pair"}')
    figures = describe(load_dataset(tmp_path))
    assert list(figures["repeated_sentences"].values()) == [2, 5, 1, 2]
    assert figures["main_metric"] == "pair"


@pytest.mark.parametrize(
    ("records", "cause"),
    [(english(2), "3 different texts"), ([record(n, f"t{n}") for n in range(5)], "has a pair")],
)
def test_data_that_cannot_be_trained_on(tmp_path, records, cause):
    with pytest.raises(InputError, match=cause):
        load_dataset(write(tmp_path / "a.jsonl", records))


def test_missing_things_are_named(tmp_path):
    write(tmp_path / "train.jsonl", english(3))
    with pytest.raises(InputError, match=r"no test\.jsonl"):
        load_dataset(tmp_path)
    with pytest.raises(InputError, match="Did you mean 'ece-ccks'"):
        load_dataset("ece-cks")
