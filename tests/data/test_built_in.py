import pytest

from ece_bench.data import SPLITS, describe, load_dataset, shares_segment_with_train
from ece_bench.data.corpora.causal_news import parse_pair
from ece_bench.schema import Argument, Labels


def per_split(figures, key):
    return [figures["splits"][split][key] for split in SPLITS]


def arguments(examples):
    return [(e, a) for e in examples for p in e.pairs for v in p.events for a in v.arguments]


@pytest.mark.parametrize("name", ["sample", "ece-ccks", "causal-news"])
def test_arguments_are_slices_and_labels_are_complete(name, request):
    if name != "sample":
        request.getfixturevalue("shared_data")
    dataset = load_dataset(name)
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
