"""Texts that hold several pairs of the same types."""

from dataclasses import replace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from ece_bench.ceilings import ceilings
from ece_bench.data import load_dataset
from ece_bench.metrics import count_texts, summarise
from ece_bench.nn import Batch, Instance, Span, TokenEvent, TokenPair
from ece_bench.nn.span_events import in_layers, without_rivals
from ece_bench.nn.spans import overlap
from ece_bench.nn.task import TrainingStatistics
from ece_bench.schema import UNTYPED, CausalPair, Example, span_event
from tests.neural import build, two_links

LINKING = ["bert-softmax", "bert-crf", "dmbert", "plmee", "casece", "pair-linking", "trigger-link"]


def untyped(model, main_metric="pair", **changes):
    changes = {"training.min_steps": 60, "training.epochs": 3, "encoder.width": 32} | changes
    return build(model, labels=UNTYPED, language="en", changes=changes, main_metric=main_metric)


def span_network(model, examples):
    adapter = untyped(model)
    instances = adapter.training_instances(examples)
    statistics = TrainingStatistics.of(instances, 1, 1, main_metric="pair", span_events=True)
    return adapter.new_network(statistics), instances


def pair_f1(examples, predicted):
    return summarise(count_texts([example.pairs for example in examples], predicted))["pair"]["f1"]


def span_pair(cause, effect, probability=1.0):
    return TokenPair(*(TokenEvent(0, (Span(0, *span),)) for span in (cause, effect)), probability)


@pytest.mark.parametrize("model", LINKING)
def test_it_learns_which_cause_goes_with_which_effect_and_its_checkpoint_agrees(model, tmp_path):
    adapter, restored, test = untyped(model), untyped(model, "ece"), two_links(20, 2)
    adapter.fit(two_links(128, 0), two_links(10, 1))
    predicted = adapter.predict(test)
    assert pair_f1(test, predicted) >= 95
    adapter.save(tmp_path)
    restored.load(tmp_path)
    assert restored.predict(test) == predicted


@pytest.mark.parametrize("model", LINKING)
def test_the_scheme_holds_a_link_inside_the_cause_of_another(model):
    text = "heat dries fields so prices rise"
    spans = [(0, 4), (11, 17), (0, 17), (21, 32)]
    heat, fields, both, prices = (span_event(text, *span) for span in spans)
    nested = [Example("1", text, (CausalPair(heat, fields), CausalPair(both, prices)))]
    assert pair_f1(nested, untyped(model).round_trip(nested)) == 100


@pytest.mark.parametrize(
    ("model", "f1"), [("dualcor", 0), ("pair-first", 0), ("novel-tagging", 67)]
)
def test_a_scheme_that_cannot_tell_links_apart_shows_it_in_its_ceiling(model, f1):
    examples = two_links(5, 0)
    assert round(pair_f1(examples, untyped(model).round_trip(examples))) == f1


def test_spans_stay_merged_where_the_main_metric_is_ece():
    examples = two_links(5, 0)
    assert pair_f1(examples, untyped("casece", "ece").round_trip(examples)) == 0


@pytest.mark.parametrize("corpus", ["scite", "causal-news"])
def test_ceilings_on_the_real_corpora(corpus, shared_data):
    found = ceilings(load_dataset(corpus))
    assert min(found[model]["pair"]["f1"] for model in LINKING) >= 95


def test_an_ensemble_averages_each_link_apart():
    adapter = untyped("pair-linking", **{"training.min_steps": 0, "training.epochs": 1})
    adapter.fit(two_links(8, 0), [])
    (network,), instance = adapter.members, Instance([1, 2, 3, 4], [], [])
    first, second = span_pair((0, 0), (1, 1)), span_pair((2, 2), (3, 3))
    assert network.average([[first, second], [second]], instance) == [
        span_pair((0, 0, 0.5), (1, 1, 0.5), 0.5),
        second,
    ]
    network.task = replace(
        network.task, statistics=network.task.statistics.model_copy(update={"span_events": False})
    )
    assert [pair.probability for pair in network.average([[first], [second]], instance)] == [1]


def test_of_two_readings_of_one_link_the_likelier_stands():
    best, rival = span_pair((0, 1), (4, 5), 0.9), span_pair((1, 1), (5, 6), 0.6)
    other_effect = span_pair((0, 1), (7, 7), 0.5)
    itself = span_pair((0, 1), (1, 1), 0.7)
    assert without_rivals([rival, itself, other_effect, best]) == [best, other_effect]


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 4)), max_size=6), st.integers(1, 3))
def test_layers_keep_every_span_and_only_the_last_may_overlap(places, count):
    spans = [(key, Span(0, first, first + extent)) for key, (first, extent) in enumerate(places)]
    layers = in_layers(spans, count)
    assert len(layers) == count
    assert sorted(item for layer in layers for item in layer) == spans
    assert not any(i < j and overlap(a, b) for row in layers[:-1] for i, a in row for j, b in row)


def test_a_pipelines_classifier_trains_on_wrong_spans_too():
    (network, instances), seen = span_network("dmbert", two_links(4, 0)), []
    network.pair_classifier.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[2]))
    network.loss(Batch(instances, "cpu"))
    gold_spans, wrong_spans, wrong_types = 4, 2, 1
    assert seen[0].shape[1] == gold_spans + wrong_spans + wrong_types


def test_a_pipelines_extractor_chooses_among_spans_that_its_classifier_finds_alike():
    network, instances = span_network("dmbert", two_links(1, 0))
    right = span_pair((0, 1), (3, 3))
    near_miss = span_pair((1, 1), (3, 3)).cause
    ranked = [(right.cause, 0.9), (right.effect, 0.9), (near_miss, 0.4)]
    network._predicted_events = lambda *_: [ranked]
    causal = torch.tensor([[[0, 0.30, 0], [0, 0, 0], [0, 0.31, 0]]])
    network.pair_classifier.forward = lambda *_: causal.logit()
    (candidates,) = network.candidates(Batch(instances, "cpu"))
    (kept,) = network.decode(candidates, {"pair": 0.2, "argument": 0.5})
    assert kept.events == right.events


def test_trigger_links_pointer_is_not_shown_the_gold_spans():
    text = "long heat waves cause very dry fields"
    golds = [((0, 15), (22, 37)), ((5, 9), (31, 37))]
    pairs = [CausalPair(*(span_event(text, *span) for span in gold)) for gold in golds]
    network, instances = span_network("trigger-link", [Example("1", text, (p,)) for p in pairs])
    seen = []
    network.arguments.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0].tokens))
    network.eval().loss(Batch(instances, "cpu"))
    torch.testing.assert_close(*seen[0])
