from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ece_bench.data import SPLITS, load_dataset
from ece_bench.data.variants import DataVariant
from ece_bench.errors import InputError

SAMPLE = load_dataset("sample")
FRACTIONS = st.floats(0.05, 1)


def type_pairs(examples):
    return Counter(example.pairs[0].types for example in examples if len(example.pairs) == 1)


@settings(max_examples=15)
@given(FRACTIONS, FRACTIONS)
def test_a_smaller_share_is_part_of_a_larger_one(one, other):
    small, large = (DataVariant(train_fraction=f).apply(SAMPLE) for f in sorted([one, other]))
    assert set(small.train) <= set(large.train) <= set(SAMPLE.train)
    assert len(small.train) == round(min(one, other) * len(SAMPLE.train))
    assert (small.dev, small.test, small.labels) == (SAMPLE.dev, SAMPLE.test, SAMPLE.labels)


@settings(max_examples=10)
@given(st.integers(0, 99))
def test_another_split_keeps_the_texts_and_sizes(seed):
    other = DataVariant(split_seed=seed).apply(SAMPLE)
    pooled = [[e.text for split in SPLITS for e in data.split(split)] for data in (SAMPLE, other)]
    assert sorted(pooled[0]) == sorted(pooled[1])
    assert [len(other.split(s)) for s in SPLITS] == [len(SAMPLE.split(s)) for s in SPLITS]
    assert other.checksum != DataVariant(split_seed=seed + 1).apply(SAMPLE).checksum


def test_ids_that_repeat_across_splits_stay_apart():
    numbered = {s: [replace(e, id=str(n)) for n, e in enumerate(SAMPLE.split(s))] for s in SPLITS}
    other = DataVariant(split_seed=1).apply(SAMPLE.with_splits(numbered))
    assert len({example.id for example in other.train}) == len(other.train)


def test_too_small_a_share_is_refused():
    with pytest.raises(InputError, match="too few texts"):
        DataVariant(train_fraction=1e-6).apply(SAMPLE)


@pytest.mark.usefixtures("shared_data")
def test_variants_of_the_corpus_keep_its_protocol_and_proportions():
    corpus = load_dataset("ece-ccks")
    tenth = DataVariant(train_fraction=0.1).apply(corpus)
    shares = type_pairs(tenth.train)
    assert all(abs(shares[types] - n / 10) <= 4 for types, n in type_pairs(corpus.train).items())

    other = DataVariant(split_seed=3).apply(corpus)
    assert (other.name, other.max_characters) == ("ece-ccks+split_seed=3", 150)
    assert (other.scorers, other.labels) == (corpus.scorers, corpus.labels)
    train, dev, test = ({e.text.split("###")[0] for e in other.split(split)} for split in SPLITS)
    assert train.isdisjoint(dev | test) and dev.isdisjoint(test)
    assert 660 <= len(other.test) <= 740
