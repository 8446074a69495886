"""Each check is tested with an adapter that fails that check and no other."""

import itertools
import json
from dataclasses import replace

import pytest

from ece_bench.adapter import AnswerCounts, BaseAdapter
from ece_bench.schema import Argument, CausalPair, Event
from ece_bench.testing import assert_contract, check_adapter
from ece_bench.testing.examples import contract_examples

GOLD = {example.text: example.pairs for example in contract_examples("zh")}


class Correct(BaseAdapter):
    def fit(self, train, dev):
        self.score = 0.5

    def pairs(self, text):
        return [replace(pair, score=self.score) for pair in GOLD.get(text, ())]

    def predict(self, texts):
        return [self.pairs(text.text) for text in texts]

    def save(self, folder):
        (folder / "score").write_text(json.dumps(self.score))

    def load(self, folder):
        self.score = json.loads((folder / "score").read_text())


class Crashes(Correct):
    def fit(self, train, dev):
        raise KeyError("oops")


class DropsEmptyResults(Correct):
    def predict(self, texts):
        return list(filter(None, super().predict(texts)))


class GivesLogits(Correct):
    def fit(self, train, dev):
        self.score = 3.2


class LearnsNothing(Correct):
    def pairs(self, text):
        return []


class StripsItsText(Correct):
    def pairs(self, text):
        return [p.within(len(text) - len(text.lstrip()), len(text)) for p in super().pairs(text)]


class InventsAType(Correct):
    def pairs(self, text):
        return [*super().pairs(text), CausalPair(Event("O"), Event("供给减少"))]


class InventsARole(Correct):
    def pairs(self, text):
        event = Event("供给减少", (Argument("time", text[:1], 0, 1),))
        return super().pairs(text) if text in GOLD or not text else [CausalPair(event, event)]


class SkipsTheLastOfABatch(Correct):
    def predict(self, texts):
        return [[] if n == 15 else pairs for n, pairs in enumerate(super().predict(texts))]


class SeesPadding(Correct):
    def predict(self, texts):
        longest = max((len(text.text) for text in texts), default=0)
        return [[replace(p, score=1 / longest) for p in found] for found in super().predict(texts)]


class Unseeded(Correct):
    draws = itertools.cycle([0.3, 0.6])

    def fit(self, train, dev):
        self.score = next(self.draws)


class Forgets(Correct):
    def load(self, folder):
        self.score = 0.9


def fails_at(length):
    class Brittle(Correct):
        def pairs(self, text):
            assert len(text) not in length
            return super().pairs(text)

    return Brittle


@pytest.mark.parametrize(
    ("adapter", "check", "words"),
    [
        (Crashes, "runs", "fit fails with KeyError: 'oops' (" + __file__),
        (DropsEmptyResults, "runs", "one list for each"),
        (GivesLogits, "runs", "from 0 to 1"),
        (LearnsNothing, "learns", "cannot learn"),
        (StripsItsText, "offsets", "'山东' is placed at [0:2]"),
        (InventsAType, "labels", "type 'O'"),
        (InventsARole, "labels", "role 'time'"),
        (SkipsTheLastOfABatch, "batches", "batch order"),
        (SeesPadding, "batches", "neighbours"),
        (Unseeded, "seed", "two results"),
        (Forgets, "saving", "changes after save and load"),
        (fails_at([0]), "edge-cases", "an empty text"),
        (fails_at([1]), "edge-cases", "one-character"),
        (fails_at(range(513, 10**6)), "edge-cases", "very long"),
    ],
)
def test_a_broken_adapter_fails_its_own_check(adapter, check, words):
    (failure,) = (result for result in check_adapter(adapter) if result.status == "failed")
    assert failure.name == check
    assert words in failure.message
    with pytest.raises(AssertionError, match=f"^{check}: "):
        assert_contract(adapter)


def test_float_noise_passes():
    class Noisy(Unseeded):
        draws = itertools.cycle([0.5, 0.50001])

    assert {result.status for result in check_adapter(Noisy)} == {"passed"}


def statuses(adapter):
    return {r.name: r.status for r in check_adapter(adapter) if r.status != "passed"}


def test_a_model_may_give_no_offsets():
    class Unplaced(Correct):
        def pairs(self, text):
            return [pair.within(0, 0) for pair in super().pairs(text)]

    assert statuses(Unplaced) == {"offsets": "skipped"}


def test_a_model_that_does_not_train_need_not_learn():
    class Prompted(Correct):
        trains = False

        def pairs(self, text):
            return [CausalPair(Event("invented"), Event("供给减少", (Argument("product", "铅"),)))]

    assert statuses(Prompted) == dict.fromkeys(["learns", "offsets", "labels", "seed"], "skipped")


def test_a_trained_model_that_writes_its_answers_may_invent_a_label():
    class Writes(InventsAType):
        answer_counts = AnswerCounts(unparsed=0)

    assert statuses(Writes) == {"labels": "skipped"}
