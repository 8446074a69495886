import re

import pytest

from ece_bench.config.loading import load_profile
from ece_bench.data import DATASETS, SPLITS, describe, load_dataset, shares_segment_with_train
from ece_bench.data.checks import near_zero_ceiling
from ece_bench.data.corpora import phee, scite
from ece_bench.data.corpora.causal_news import parse_pair
from ece_bench.schema import Argument, Example, Labels
from tests.data.builders import strings


def per_split(figures, key):
    return [figures["splits"][split][key] for split in SPLITS]


def arguments(examples):
    return [(e, a) for e in examples for p in e.pairs for v in p.events for a in v.arguments]


# The start of the checksum, the default encoder, the token unit and the main metric.
PROTOCOLS = {
    "sample": ("733a8bea36e6b403", "bert-base-chinese", "character", "ece"),
    "ece-ccks": ("ac04a99ba0e62134", "bert-base-chinese", "character", "ece"),
    "causal-news": ("9d8a9b88c0b05d3c", "bert-base-cased", "word", "pair"),
    "scite": ("8cad2372181c4e5c", "bert-base-cased", "word", "pair"),
    "phee": ("30ecaf5f31deead1", "bert-base-cased", "word", "ece"),
}


@pytest.mark.parametrize("name", DATASETS)
def test_protocols_are_fixed_arguments_are_slices_and_labels_are_complete(name, request):
    if name != "sample":
        request.getfixturevalue("shared_data")
    dataset = load_dataset(name)
    encoder = load_profile("compact").for_dataset(dataset).encoder
    found = (dataset.checksum[:16], encoder.name.partition("/")[2], encoder.unit)
    assert (*found, dataset.main_metric) == PROTOCOLS[name]
    assert near_zero_ceiling(dataset, whole_words=encoder.unit == "word") is None
    examples = dataset.train + dataset.dev + dataset.test
    assert all(e.text[a.start : a.end] == a.text for e, a in arguments(examples))
    labels = dataset.labels
    assert Labels.seen_in(examples) == Labels(
        *map(tuple, map(sorted, (labels.types, labels.roles)))
    )


def test_ece_ccks_is_the_papers_corpus(shared_data):
    dataset = load_dataset("ece-ccks")
    figures = describe(dataset)
    assert per_split(figures, "texts") == [5600, 700, 700]
    assert per_split(figures, "pairs") == [6318, 791, 799]
    assert figures["splits"]["test"]["texts_with_several_pairs"] == 89
    assert sum(shares_segment_with_train(dataset, "test")) == 86
    assert list(figures["repeated_sentences"].values()) == [238, 492, 235, 44]
    assert len(set(dataset.labels.english.values())) == 39
    cut = dataset.as_read("train", first_segment=False)
    assert max(len(example.text) for example in cut) == 150
    assert len(arguments(cut)) == len(arguments(dataset.train))
    lost = sum(a.end > 150 for _, a in arguments(dataset.train))
    assert figures["splits"]["train"]["arguments_lost_to_truncation"] == lost > 0


def test_ece_ccks_labels_a_repeated_first_segment_differently(shared_data):
    dataset = load_dataset("ece-ccks")
    train, test = (dataset.as_read(split, first_segment=True) for split in ("train", "test"))
    texts = {example.text for example in train}
    labelled = {(e.text, frozenset(pair.types for pair in e.pairs)) for e in train}
    assert sum(example.text in texts for example in test) == 36
    assert sum((e.text, frozenset(pair.types for pair in e.pairs)) in labelled for e in test) == 5


def test_causal_news_holds_out_a_tenth(shared_data):
    figures = describe(load_dataset("causal-news"))
    assert per_split(figures, "texts") == [2767, 308, 340]
    train, dev, test = per_split(figures, "pairs")
    assert (train + dev, test, figures["language"]) == (2257, 249, "en")


def test_causal_news_tags_become_offsets():
    pair = parse_pair("<ARG1>It <SIG0>led</SIG0> on</ARG1> , <ARG0>a , b</ARG0> .")
    assert pair.effect.arguments == (Argument("span", "It led on", 0, 9),)
    assert pair.cause.arguments == (Argument("span", "a , b", 12, 17),)


@pytest.mark.parametrize(
    ("name", "texts", "pairs"),
    [("scite", [4006, 444, 786], [1425, 145, 296]), ("phee", [2898, 961, 968], [2965, 985, 992])],
)
def test_the_sizes_of_scite_and_phee(shared_data, name, texts, pairs):
    dataset = load_dataset(name)
    figures = describe(dataset)
    assert (per_split(figures, "texts"), per_split(figures, "pairs")) == (texts, pairs)
    assert not any(re.search(r"e\d+>", e.text) for split in SPLITS for e in dataset.split(split))


@pytest.mark.parametrize("first", ["<e1>Fires</e1>", "lt;e1>Fires</e1>", "<e1>Fires<e1>"])
def test_scite_lists_cause_and_effect_even_with_a_misprinted_tag(first):
    tagged = f"{first} follow <e2>heat</e2> and <e3>wind </e3>."
    example = scite.parse_item("1", tagged, "Cause-Effect((e2,e1),(e3,e1))")
    assert example.text == "Fires follow heat and wind ."
    assert strings(example) == [(["heat"], ["Fires"]), (["wind"], ["Fires"])]
    assert scite.parse_item("1", tagged, "Non-Causal") == Example("1", example.text)


def test_phee_is_recast():
    text = "aspirin eased pain in arm and leg"

    def span(*parts):
        return {"text": [list(parts)], "start": [[text.index(part) for part in parts]]}

    treatment = {"Drug": span("aspirin"), "Disorder": span("pain in", "leg")}
    adverse = {"event_type": "Adverse_event", "Treatment": treatment, "Effect": span("eased")}
    events = [
        adverse,
        adverse | {"event_type": "Potential_therapeutic_event"},
        adverse | {"Negated": {"value": True}},
        {"event_type": "Adverse_event", "Effect": span("eased")},
    ]
    example = phee.parse_record({"id": "1", "context": text, "annotations": [{"events": events}]})
    assert [pair.effect.type for pair in example.pairs] == ["adverse event", "therapeutic event"]
    assert strings(example) == [
        (["aspirin"], ["eased"]),
        (["aspirin"], ["eased", "pain in", "leg"]),
    ]


def test_the_sample_is_fixed_and_varied():
    sample = load_dataset("sample")
    assert sample.synthetic
    assert sample.checksum.startswith("733a8bea36e6b403")
    pairs = [pair for example in sample.test for pair in example.pairs]
    both = [(p.cause.arguments, p.effect.arguments) for p in pairs if p.cause.arguments]
    assert {len(example.pairs) for example in sample.test} == {0, 1, 2}
    assert len(both) < len(pairs)
    assert any(pair.cause.type == pair.effect.type for pair in pairs)
    assert any(cause == effect for cause, effect in both)
    assert any(cause[0].start > effect[0].start for cause, effect in both)
    assert {a.text for _, a in arguments(sample.test)} - {
        a.text for _, a in arguments(sample.train)
    }
