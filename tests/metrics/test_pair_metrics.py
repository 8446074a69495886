"""The metrics that score whole links: `pair` and `partial`."""

from collections import Counter
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ece_bench import metrics
from ece_bench.metrics.thresholds import tune_thresholds
from ece_bench.schema import Argument, CausalPair, Event, Example


def link(cause, effect, role="span"):
    return CausalPair(*(Event("event", (Argument(role, s),) if s else ()) for s in (cause, effect)))


def count(gold, predicted):
    scores = metrics.summarise(metrics.count_texts([gold], [predicted]))
    return {metric: [scores[metric][key] for key in ("tp", "fp", "fn")] for metric in scores}


GOLD = [link("rain", "floods"), link("smoking", "cancer")]
CROSSED = [link("rain", "cancer"), link("smoking", "floods")]

phrases = st.lists(st.sampled_from("abc"), min_size=1, max_size=4).map(" ".join)
arguments = st.lists(st.builds(Argument, st.sampled_from("pq"), phrases), max_size=2).map(tuple)
events = st.builds(Event, st.sampled_from("AAAB"), arguments)
links = st.lists(st.builds(CausalPair, events, events), max_size=4)


def test_crossed_links_score_nothing_though_ece_is_perfect():
    found = count(GOLD, CROSSED)
    assert found["ece"] == [4, 0, 0]
    assert found["pair"] == found["partial"] == [0, 2, 2]
    assert metrics.error_kinds(GOLD, CROSSED) == {"wrong_link"}


def test_a_crossed_link_is_named_beside_other_errors_but_a_missed_one_is_not():
    assert "wrong_link" in metrics.error_kinds(GOLD, [*GOLD, CROSSED[0]])
    assert "wrong_link" not in metrics.error_kinds(GOLD, GOLD[:1])


@pytest.mark.parametrize(
    ("gold", "predicted", "matches"),
    [
        ("the heavy rain", "Rain", True),  # Dice is exactly 0.5.
        ("the very heavy rain", "rain", False),
        ("rain, rain and rain", "rain", False),
        ("rainfall", "rain", False),
        ("铁矿石", "矿", True),
        ("PVC树脂", "pvc", True),
        ("बारिश", "बार", False),  # Vowel signs do not split a word.
        ("%", "$", False),
        ("rain", "", False),
    ],
)
def test_partial_needs_half_of_the_words_on_a_side(gold, predicted, matches):
    assert count([link(gold, "")], [link(predicted, "")])["partial"][0] == matches


def test_partial_compares_roles():
    assert count([link("a b", "c")], [link("a b", "c", role="other")])["partial"] == [0, 1, 1]


def test_partial_gives_up_an_exact_match_for_two_inexact_ones():
    gold, predicted = [link("a b", "x"), link("b c", "x")], [link("a b", "x"), link("a d", "x")]
    assert (count(gold, predicted)["pair"][0], count(gold, predicted)["partial"][0]) == (1, 2)


def test_a_thousand_links_that_all_overlap_are_matched_one_to_one():
    gold = [link(f"the rain {n}", "floods") for n in range(1000)]
    predicted = [link(f"the rain {n}", "floods") for n in range(500, 1400)]
    assert count(gold, predicted)["pair"] == [500, 400, 500]
    assert count(gold, predicted)["partial"] == [900, 0, 100]


@given(links)
def test_gold_against_gold_has_no_error(gold):
    assert all(counts[1:] == [0, 0] for counts in count(gold, gold).values())
    assert count(gold, gold)["pair"][0] == len(gold)


@given(links, links, st.randoms())
def test_order_is_ignored_and_partial_is_never_below_pair(gold, predicted, random):
    found = count(gold, predicted)
    assert found["partial"][0] >= found["pair"][0]
    turned = [CausalPair(*(Event(e.type, e.arguments[::-1]) for e in p.events)) for p in predicted]
    assert count(random.sample(gold, len(gold)), random.sample(turned, len(turned))) == found


@given(links, links)
def test_partial_is_the_best_of_all_assignments(gold, predicted):
    def bag(event):
        return Counter((a.role, word) for a in set(event.arguments) for word in a.text.split())

    def alike(first, second):
        a, b = bag(first), bag(second)
        dice = 2 * (a & b).total() / (a + b).total() if a or b else 1
        return first.type == second.type and dice >= 0.5

    fewer, more = sorted([gold, predicted], key=len)
    best = max(
        sum(all(map(alike, a.events, b.events)) for a, b in zip(fewer, chosen, strict=True))
        for chosen in permutations(more, len(fewer))
    )
    assert count(gold, predicted)["partial"] == [best, len(predicted) - best, len(gold) - best]


@pytest.mark.parametrize(("metric", "chosen"), [("ece", 0.2), ("pair", 0.8)])
def test_the_main_metric_chooses_the_thresholds(metric, chosen):
    def decode(thresholds):
        return [CROSSED if thresholds["pair"] < 0.5 else GOLD[:1]]

    dev = [Example("1", "", tuple(GOLD))]
    assert tune_thresholds(decode, dev, ["pair"], [0.2, 0.8], metric)[1] == {"pair": chosen}
