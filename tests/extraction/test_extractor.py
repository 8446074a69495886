from collections import Counter
from itertools import count, permutations

from hypothesis import given
from hypothesis import strategies as st

from ece_bench.extraction import Extractor
from ece_bench.extraction.extractor import CHUNK_PASSAGES
from ece_bench.schema import without_repeats
from tests.data.builders import some_pairs
from tests.toy import LABELS, Rule

extractor = Extractor(Rule(None, None), LABELS, "zh")
CAUSAL = "铜矿减产，导致电缆涨价"


def arguments(pairs):
    return [(a.text, a.start) for pair in pairs for event in pair.events for a in event.arguments]


@given(st.integers(0, 300), st.sampled_from(["平稳。", "平稳，", "📈", "平###", "平稳\n"]))
def test_a_pair_is_found_once_wherever_it_stands(repeats, filler):
    before = filler * repeats
    pairs = extractor.extract(before + CAUSAL + filler * 150)
    assert arguments(pairs) == [("铜矿", len(before)), ("电缆", len(before) + 7)]


def test_a_repeated_pair_is_kept_where_it_is_surest():
    text = f"据报道{CAUSAL}###{CAUSAL}###据悉{CAUSAL}"
    assert arguments(extractor.extract(text)) == [("铜矿", 17), ("电缆", 24)]


def test_a_partial_copy_is_dropped_only_where_passages_overlap():
    assert len(extractor.extract(f"{CAUSAL}。停电导致电缆涨价。")) == 2
    assert len(extractor.extract("铜矿减产。这导致电缆涨价。因此停工。")) == 1


@given(st.lists(some_pairs, max_size=3))
def test_merging_keeps_each_pair_once_unless_an_overlap_has_more_of_it(overlaps):
    pairs = [pair for overlap in overlaps for pair in overlap]
    partial = {
        a
        for overlap in overlaps
        for a, b in permutations(overlap, 2)
        if a.types == b.types and a.argument_strings < b.argument_strings
    }
    kept = [(pair.types, pair.argument_strings) for pair in without_repeats(pairs, overlaps)]
    whole = {(p.types, p.argument_strings) for p in pairs if p not in partial}
    assert Counter(kept) == Counter(whole)


def test_a_partial_copy_does_not_take_a_whole_pair_elsewhere_with_it():
    text = "停电导致电缆涨价。平稳。铜矿减产。这导致电缆涨价。"
    assert sorted(len(pair.argument_strings) for pair in extractor.extract(text)) == [1, 2]


def test_a_cause_in_the_sentence_before_is_found():
    assert arguments(extractor.extract("铜矿减产。这导致电缆涨价。")) == [("铜矿", 0), ("电缆", 8)]


def test_a_document_may_span_chunks_and_empty_texts_keep_their_place():
    results = list(extractor.stream(["", CAUSAL + "。" + "平稳。" * 2000 + "导致铝材涨价", "平稳"]))
    assert [(result.id, len(result.pairs)) for result in results] == [("1", 0), ("2", 2), ("3", 0)]


def test_endless_input_is_read_one_chunk_ahead():
    numbers = count()
    next(extractor.stream(CAUSAL for _ in numbers))
    assert next(numbers) <= CHUNK_PASSAGES


def test_the_first_text_in_another_language_is_named(caplog):
    fresh = Extractor(Rule(None, None), LABELS, "zh")
    assert len(list(fresh.stream([CAUSAL, "", "12%", "PVC涨价", "Frost hit", "Rain fell"]))) == 6
    (warning,) = caplog.messages
    assert "trained on Chinese or a script like it, and text '5'" in warning
