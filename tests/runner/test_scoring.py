import pytest

from ece_bench.errors import TrainingError
from ece_bench.runner.scoring import checked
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
        checked(returned, [Text("1", "abc")], Labels(("t",), ("r",)))


def test_offsets_may_be_left_out():
    returned = one(Argument("r", "ab"), score=3.2)
    assert checked(returned, [Text("1", "abc")], Labels(("t",), ("r",))) == returned
