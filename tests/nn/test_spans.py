from hypothesis import given
from hypothesis import strategies as st

from ece_bench.nn import Span
from ece_bench.nn.spans import (
    END,
    START,
    decode_spans,
    most_probable,
    nearest_end,
    without_overlaps,
)


def test_a_start_takes_the_nearest_end():
    assert list(nearest_end({0: 0.6, 1: 0.9, 7: 0.9}, {2: 0.6, 3: 0.9})) == [(0, 2), (1, 2)]


def test_the_probability_aware_rule_takes_the_likeliest_boundaries():
    starts, ends = {0: 0.6, 1: 0.9, 5: 0.7}, {2: 0.6, 3: 0.9, 5: 0.7}
    assert list(most_probable(starts, ends)) == [(1, 3), (5, 5)]


def test_boundaries_of_other_keys_and_roles_do_not_meet():
    tags = [((0,), 0, START, 0, 0.9), ((1,), 0, END, 1, 0.9), ((0,), 1, END, 2, 0.9)]
    assert decode_spans([*tags, ((0,), 0, END, 3, 0.6)]) == {(0,): [Span(0, 0, 3, 0.6)]}


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3))))
def test_spans_that_do_not_overlap_survive_either_rule(gaps_and_extents):
    spans, free = [], 0
    for gap, extent in gaps_and_extents:
        spans.append((free + gap, free + gap + extent))
        free += gap + extent + 1
    starts, ends = ({span[edge]: 1.0 for span in spans} for edge in (0, 1))
    assert list(nearest_end(starts, ends)) == list(most_probable(starts, ends)) == spans


def test_of_overlapping_spans_of_one_role_the_likeliest_stands():
    best, other_role, next_to_it = Span(0, 2, 4, 0.9), Span(1, 2, 3, 0.5), Span(0, 5, 5, 0.4)
    spans = [Span(0, 4, 5, 0.6), other_role, best, next_to_it]
    assert without_overlaps(spans) == (best, other_role, next_to_it)
