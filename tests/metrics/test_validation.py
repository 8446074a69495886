import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ece_bench.data import Dataset, read_predictions
from ece_bench.errors import TrainingError
from ece_bench.metrics import SCORERS
from ece_bench.metrics.validation import EMPTY, arguments_of, scorable_predictions
from ece_bench.results.scoring import prediction_lines, score_split
from ece_bench.schema import Argument, CausalPair, Event, Example, Labels, Text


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
        (one(type=None), "strings for types"),
        (one(Argument("r", None)), "strings for types"),
        (one(score=float("nan")), "score nan"),
    ],
)
def test_what_breaks_the_interface_is_not_scored(returned, message):
    with pytest.raises(TrainingError, match=message):
        scorable_predictions(lambda _: returned, [Text("1", "abc")])


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        (Argument("r", "oil"), Argument("r", "oil", 5, 8)),
        (Argument("r", "oi"), Argument("r", "oi", 1, 3)),
        (Argument("r", "oil", 9, 12), Argument("r", "oil", 9, 12)),
        (Argument("r", "oil", 0, 3), Argument("r", "oil", 5, 8)),
        (Argument("r", "oil", 5.0, 8.0), Argument("r", "oil", 5, 8)),
        (Argument("r", "gas", 0, 3), Argument("r", "gas")),
        (Argument(" ", ""), Argument(EMPTY, EMPTY)),
    ],
)
def test_offsets_are_filled_in_where_the_string_occurs(given, stored):
    found = scorable_predictions(lambda _: one(given, score=3.2), [Text("1", "soil oil oil")])
    assert found == one(stored, score=3.2)


strings = st.lists(st.sampled_from("atr ,\n\ud800\0铜"), max_size=3).map("".join)
events = st.builds(Event, strings, st.lists(st.builds(Argument, strings, strings), max_size=3))


@given(st.lists(st.builds(CausalPair, events, events), max_size=3))
def test_any_generated_answer_is_kept_and_reads_back_as_it_was_scored(tmp_path_factory, pairs):
    test = [Example("1", "a t,r", tuple(one(Argument("r", "a", 0, 1))[0]))]
    splits = {"train": [], "dev": [], "test": test}
    data = Dataset.of("d", splits, labels=Labels(("t",), ("r",)), language="en", scorers=SCORERS)
    (kept,) = scorable_predictions(lambda _: [pairs], test)
    assert len(kept) == len(pairs)
    assert len(list(arguments_of(kept))) == len(list(arguments_of(pairs)))
    assert score_split(data, "test", [kept])[1].model_dump_json()
    file = tmp_path_factory.getbasetemp() / "generated.jsonl"
    file.write_bytes(prediction_lines(data, [kept]))
    assert list(read_predictions(file)["1"]) == kept


@pytest.mark.parametrize(
    "reorder", [lambda t: t.sort(key=str), lambda t: t.reverse(), random.shuffle]
)
def test_a_model_cannot_reorder_its_texts(reorder):
    with pytest.raises(TrainingError, match="may not change its texts in place"):
        scorable_predictions(reorder, [Text("2", "b"), Text("1", "a")])
