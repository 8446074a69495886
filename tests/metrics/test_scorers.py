import json
from collections import Counter

import pytest
from hypothesis import given

from ece_bench import metrics
from ece_bench.data import load_dataset, read_predictions
from ece_bench.errors import InputError
from ece_bench.metrics import strict
from ece_bench.schema import CausalPair, Event, Example
from tests.data.builders import pair, some_pairs


def count(gold, predicted, scorer="strict"):
    return dict(
        zip(
            metrics.PAPER_METRICS,
            metrics.count_texts([gold], [predicted], scorer)[0, :3].tolist(),
            strict=True,
        )
    )


def test_both_scorers_give_the_expected_counts(shared_data):
    dev, folder = load_dataset("ece-ccks").dev, shared_data / "scoring"
    gold = [example.pairs for example in dev]
    for name, by_scorer in json.loads((folder / "expected.json").read_text()).items():
        predicted = gold
        if name != "dev-gold":
            predicted = metrics.align(dev, read_predictions(folder / f"{name}.jsonl"))
        for scorer, expected in by_scorer.items():
            scores = metrics.summarise(metrics.count_texts(gold, predicted, scorer))
            assert {m: {key: scores[m][key] for key in expected[m]} for m in expected} == expected


def test_a_wrong_effect_type_costs_ece_every_argument():
    found = count([pair("A p=x", "B p=y")], [pair("A p=x p=x", "C p=y")])
    assert found == {"eae": [1, 1, 1], "cet": [0, 1, 1], "ece": [0, 2, 2]}


def test_released_eae_counts_misses_after_each_argument():
    gold = [pair("A p=x p=y p=z", "B")]
    assert count(gold, gold, "released") == {"eae": [3, 0, 3], "cet": [1, 0, 0], "ece": [3, 0, 0]}


def test_released_claims_the_first_gold_pair_on_a_tie():
    gold, predicted = [pair("A p=x", "B"), pair("A p=y", "B")], [pair("A p=y p=z", "B")]
    assert count(gold, predicted, "released")["ece"] == [0, 2, 2]
    assert count(gold[::-1], predicted, "released")["ece"] == [1, 1, 1]


def test_a_comma_splits_an_argument_only_for_released():
    gold, predicted = [pair("A p=x p=y", "B")], [pair("A p=x,y", "B")]
    assert count(gold, predicted)["ece"] == [0, 1, 2]
    assert count(gold, predicted, "released")["ece"] == [2, 0, 0]


@given(some_pairs, some_pairs)
def test_strict_is_the_multiset_intersection_in_any_order(gold, predicted):
    found = count(gold, predicted)
    for metric, g, p in zip(found, strict.items(gold), strict.items(predicted), strict=True):
        g, p = Counter(g), Counter(p)
        assert found[metric] == [(g & p).total(), (p - g).total(), (g - p).total()]
    turned = [CausalPair(*(Event(e.type, e.arguments[::-1]) for e in p.events)) for p in predicted]
    assert count(gold[::-1], turned[::-1]) == found


@given(some_pairs, some_pairs)
def test_breakdowns_add_up(gold, predicted):
    for scorer in metrics.SCORERS:
        scores = metrics.Scores([gold, predicted], [predicted, gold], scorer)
        for key in ("tp", "fp", "fn"):
            for parts, metric in ((scores.by_type(), "eae"), (scores.by_subset(), "ece")):
                assert sum(p[metric][key] for p in parts.values()) == scores.overall()[metric][key]


def test_scores_are_percent_and_zero_where_undefined():
    assert metrics.precision_recall_f1([[1, 0, 3], [0, 0, 0]]).tolist() == [
        [100, 25, 40],
        [0, 0, 0],
    ]
    assert metrics.summarise(metrics.count_texts([], []))["ece"]["f1"] == 0


@pytest.mark.parametrize(
    ("predictions", "cause"),
    [
        ({}, "No prediction for the id '1'"),
        ({"1": (), "9": ()}, "does not have the id '9'"),
        ({"1": [pair("量(减)", "B")]}, "In id '1', the type '量\\(减\\)' differs from '量（减）'"),
    ],
)
def test_a_bad_join_names_the_id(predictions, cause):
    with pytest.raises(InputError, match=cause):
        metrics.align([Example("1", "", (pair("量（减）", "B"),))], predictions)


@pytest.mark.parametrize(
    ("predicted", "kinds"),
    [
        ([], {"wrong_type_pair"}),
        ([pair("A p=q", "C")], {"wrong_type_pair"}),
        ([pair("A p=x p=z", "B p=y")], {"redundant_arguments"}),
        ([pair("A", "B p=y")], {"missing_arguments"}),
        ([pair("A p=y", "B p=x")], {"redundant_arguments", "missing_arguments"}),
    ],
)
def test_error_kinds(predicted, kinds):
    assert metrics.error_kinds([pair("A p=x", "B p=y")], predicted) == kinds


@given(some_pairs, some_pairs)
def test_a_text_has_an_error_kind_if_and_only_if_it_has_an_error(gold, predicted):
    found, kinds = count(gold, predicted), metrics.error_kinds(gold, predicted)
    assert bool(kinds - {"wrong_link"}) == any(found["cet"][1:] + found["ece"][1:])
    assert bool(kinds) == metrics.count_texts([gold], [predicted])[0, 3, 1:].any()
    assert metrics.type_confusions(gold, gold[::-1]) == []


def test_confusions_pair_the_most_alike():
    gold = [pair("A", "B"), pair("C p=x", "D"), pair("C p=y", "E")]
    assert metrics.type_confusions(gold, [pair("C p=y", "F"), pair("A", "B")]) == [("E", "F")]
