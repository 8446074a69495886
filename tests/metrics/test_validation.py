import random

import pytest

from ece_bench.errors import TrainingError
from ece_bench.metrics.validation import scorable_predictions
from ece_bench.schema import Argument, CausalPair, Event, Labels, Text


def one(*arguments, type="t", score=None):
    return [[CausalPair(Event(type, arguments), Event("t"), score)]]


@pytest.mark.parametrize(
    ("returned", "message"),
    [
        (None, "one list for each"),
        ([[], []], "one list for each"),
        ([[{"cause": "t"}]], "list of CausalPair"),
        ([[CausalPair("t", "t")]], "made of Event and Argument"),
        (one("ab"), "made of Event and Argument"),
        (one(Argument("r", "ab", 0.0, 2.0)), "whole-number"),
        (one(type="x"), "unknown event type 'x'"),
        (one(Argument("x", "ab")), "unknown role 'x'"),
        (one(Argument("r", "ab", 1, 3)), "offsets"),
        (one(Argument("r", "")), "empty argument"),
        (one(score=float("nan")), "score nan"),
    ],
)
def test_what_breaks_the_interface_is_not_scored(returned, message):
    with pytest.raises(TrainingError, match=message):
        scorable_predictions(lambda _: returned, [Text("1", "abc")], Labels(("t",), ("r",)))


def test_offsets_may_be_left_out():
    returned = one(Argument("r", "ab"), score=3.2)
    assert (
        scorable_predictions(lambda _: returned, [Text("1", "abc")], Labels(("t",), ("r",)))
        == returned
    )


@pytest.mark.parametrize(
    "reorder", [lambda t: t.sort(key=str), lambda t: t.reverse(), random.shuffle]
)
def test_a_model_cannot_reorder_its_texts(reorder):
    with pytest.raises(TrainingError, match="may not change its texts in place"):
        scorable_predictions(reorder, [Text("2", "b"), Text("1", "a")], Labels((), ()))
