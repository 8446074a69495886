import pytest
from hypothesis import given
from hypothesis import strategies as st

from ece_bench.data import read_examples
from ece_bench.nn.alignment import Aligner
from ece_bench.nn.encoders.pretrained import Pretrained
from ece_bench.nn.tokens import hashed_tokenizer, pretrained_tokenizer
from ece_bench.schema import Argument, CausalPair, Event, Labels
from tests.neural import build

LABELS = Labels(("up", "down"), ("product",))
AWKWARD = [
    "\t |玉米|涨价，|饲料",
    "|ABS|与ＰＶＣ涨价 |Ｅｖａ",
    "🌽🌽|𩸽鱼|\u200d减产，|鱼粉",
    "İİß|棉花|ǆ㎏ﬃ减产|棉纱",
    "e\u0301\u0301|铜|\ufeff\x00涨价\r\n|铝",
    "[SEP][unused1]|1,4-丁二醇|[MASK]|=A1",
    "\ud800|锌|\udfff|铅",
]


def marked(text):
    """A text and its pair from "before|cause|between|effect"."""
    before, cause, between, effect = text.split("|")
    whole = before + cause + between + effect
    spans = (len(before), len(before + cause)), (len(whole) - len(effect), len(whole))
    events = (Event("up", (Argument("product", whole[a:b], a, b),)) for a, b in spans)
    return whole, CausalPair(*events, 1.0)


def through(aligner, text, pairs):
    return aligner.pairs(text, [(w, w.pairs) for w in aligner.instances(text, pairs)])


@pytest.fixture(scope="module")
def tokenizers(small_bert):
    vocabulary = Pretrained(small_bert["encoder.name"]).tokenizer
    return {
        unit: [hashed_tokenizer(unit), pretrained_tokenizer(vocabulary, unit)]
        for unit in ("character", "word")
    }


@pytest.mark.parametrize("case", AWKWARD, ids=ascii)
def test_awkward_texts_keep_their_offsets(case, tokenizers):
    text, pair = marked(case)
    for tokenize in tokenizers["character"]:
        assert through(Aligner(tokenize, LABELS, 256), text, [pair]) == [pair]


def test_the_shared_awkward_texts_survive_tagging_and_decoding(shared_data, small_bert):
    examples = read_examples(shared_data / "awkward.jsonl")
    labels = Labels.seen_in(examples)
    for options in ({}, {"profile": "compact", "changes": small_bert}):
        decoded = build("dualcor", labels=labels, **options).round_trip(examples)
        for example, pairs in zip(examples, decoded, strict=True):
            assert {p.events for p in pairs} == {p.events for p in example.pairs}, example.id


any_text = st.text(st.characters(exclude_characters="|"), max_size=12)


@given(parts=st.tuples(any_text, any_text.filter(bool), any_text, any_text.filter(bool)))
def test_any_unicode_keeps_its_offsets(parts, tokenizers):
    text, pair = marked("|".join(parts))
    for tokenize in tokenizers["character"]:
        assert through(Aligner(tokenize, LABELS, 256), text, [pair]) == [pair]
    for tokenize in tokenizers["word"]:
        for found in through(Aligner(tokenize, LABELS, 256), text, [pair]):
            for argument in (*found.cause.arguments, *found.effect.arguments):
                assert argument.text == text[argument.start : argument.end] != ""


def test_word_pieces_give_back_whole_words(tokenizers):
    text, pair = marked("After  the |Heavy rain|, [SEP] |roads closed")
    for tokenize in tokenizers["word"]:
        assert through(Aligner(tokenize, LABELS, 256), text, [pair]) == [pair]


def test_capitals_are_looked_up_in_lower_case(tokenizers):
    tokenize = tokenizers["character"][1]
    assert tokenize("PVC").ids == tokenize("pvc").ids
    assert len(set(tokenize("PVC").ids)) == 3


@given(before=st.integers(0, 90), between=st.integers(0, 4), after=st.integers(0, 40))
def test_a_long_text_is_read_whole_and_its_pair_comes_once(before, between, after):
    text, pair = marked(f"{'前' * before}|铜矿|{'中' * between}|铝")
    text += "后" * after
    aligner = Aligner(hashed_tokenizer("character"), LABELS, 16)
    windows = aligner.instances(text)
    assert max(map(len, windows)) <= 16
    assert {start for window in windows for start in window.starts} == set(range(len(text)))
    assert through(aligner, text, [pair]) == [pair]
