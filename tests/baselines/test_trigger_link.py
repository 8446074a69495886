import random

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from ece_baselines.components.link_regions import distinct_links, gold_regions, peak_regions
from ece_bench.metrics import count_texts, summarise
from ece_bench.nn import Instance, Span, TokenEvent, TokenPair
from ece_bench.schema import Argument, CausalPair, Event, Example, Labels
from tests.neural import build, untrained


def pair(causes, effects, probability=1.0):
    events = (TokenEvent(0, tuple(Span(0, t, t) for t in tokens)) for tokens in (causes, effects))
    return TokenPair(*events, probability)


def test_two_matrix_products_equal_the_sum_over_all_triggers():
    network, batch = untrained("trigger-link")
    _, triggers = network.encode(batch)
    logits = triggers.type_pair_logits()
    links = [(text, c, e) for text in range(len(batch)) for c in range(3) for e in range(3)]
    summed = triggers.grids(links, batch).logsumexp((1, 2))
    assert_close(logits[:, :3, :3].flatten(), summed, atol=1e-4, rtol=0)


def test_a_pair_with_no_rival_may_have_its_triggers_anywhere():
    assert gold_regions([pair([0], [])], 4, span_events=False).all()


def test_rivals_divide_the_grid_by_their_arguments_and_share_a_common_cause():
    apart = gold_regions([pair([0], [1]), pair([3], [4])], 5, span_events=False)
    assert [apart[0].sum(), apart[1].sum()] == [2 * 3, 3 * 2]
    assert not apart[:, 0, 4].any()
    assert gold_regions([pair([0], [1]), pair([0], [4])], 5, span_events=False).any(0).all()


@given(st.integers(0, 1000), st.integers(1, 3))
def test_peak_regions_cover_each_grid(seed, radius):
    grids = torch.randn(3, 9, 9, generator=torch.Generator().manual_seed(seed))
    rows, regions = peak_regions(grids, radius, lowest=1.5, most=3)
    assert all(regions[rows == row].any(0).all() for row in range(3))
    assert rows.bincount().max() <= 3


def test_only_a_peak_that_is_high_and_far_enough_gets_a_region():
    grids = torch.full((1, 10, 10), -9.0)
    grids[0, 0, 1], grids[0, 1, 2], grids[0, 7, 8], grids[0, 0, 9] = 3, 2, 1, -5
    _, regions = peak_regions(grids, radius=2, lowest=-3, most=5)
    assert regions[:, [0, 1, 7], [1, 2, 8]].tolist() == [[True, True, False], [False, False, True]]


def test_one_link_worded_twice_is_one_pair_with_the_sum_of_the_odds():
    instance = Instance([1, 2, 3, 1, 3, 4, 5, 6], [], [])
    pairs = [
        pair([3], [4], 0.5),
        pair([0, 1], [2], 2 / 3),
        pair([5], [7], 0.4),
        pair([5], [6], 0.2),
    ]

    def probabilities(may_share):
        return [p.probability for p in distinct_links(pairs, instance, may_share)]

    assert probabilities(may_share=True) == pytest.approx([3 / 4, 0.4, 0.2])
    assert probabilities(may_share=False) == pytest.approx([3 / 4, 11 / 23])


def test_it_learns_typed_links_that_repeat_their_types_and_names_their_triggers():
    def example(rng, number):
        text, pairs = "", []
        for a, b, c in zip(
            *[iter(rng.sample("铜铝锌铅镍锡煤油糖棉", 3 * (1 + number % 2)))] * 3, strict=True
        ):
            text += f"{a}和{b}减产导致{c}涨价；"
            first, second, third = (
                Argument("product", x, text.index(x), text.index(x) + 1) for x in (a, b, c)
            )
            pairs.append(CausalPair(Event("减产", (first, second)), Event("涨价", (third,))))
        return Example(str(number), text, tuple(pairs))

    rng = random.Random(0)
    train, dev, test = ([example(rng, n) for n in range(size)] for size in (128, 10, 20))
    changes = {"training.min_steps": 120, "training.epochs": 3, "encoder.width": 32}
    labels = Labels(("减产", "涨价"), ("product",))
    adapter = build("trigger-link", {"pointer_width": 32}, labels=labels, changes=changes)
    adapter.fit(train, dev)
    predicted = adapter.predict(test)
    assert summarise(count_texts([e.pairs for e in test], predicted))["pair"]["f1"] >= 90
    for found, text in zip(predicted, test, strict=True):
        triggers = [event.trigger for pair in found for event in pair.events]
        assert all(text.text[t.start : t.end] == t.text for t in triggers)
