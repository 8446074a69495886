import json
import string
from functools import cache

import pytest
import torch
from hypothesis import example, given
from hypothesis import strategies as st

from ece_baselines.components.linearisation import Linearisation
from ece_bench.checkpoint import load_checkpoint
from ece_bench.errors import InputError
from ece_bench.metrics.validation import arguments_of
from ece_bench.runner.run import run_experiment
from ece_bench.schema import UNTYPED, Argument, CausalPair, Event, Example, Labels, span_event
from tests.generative import save_small_seq2seq
from tests.neural import build, sample
from tests.nn.simulated_cuda import simulated_cuda

TYPED = Labels(("Price > cost", "供给减少", "none"), ("Who=", "a|b", "region"))
TRAIN, TEXTS = sample().train[:12], sample().dev[:2]


@cache
def through_tokenizer(kind):
    """Tokenizers that fold Unicode forms, spacing or case and lose characters, as real ones do."""
    from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers
    from transformers import BertTokenizer, ByT5Tokenizer, PreTrainedTokenizerFast

    known = string.ascii_letters + string.digits + "|>@=#.,é供给"
    if kind == "wordpiece":
        tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *known, *(f"##{c}" for c in known)]
        tokenizer = BertTokenizer({token: number for number, token in enumerate(tokens)})
    elif kind == "sentencepiece":
        inner = Tokenizer(models.Unigram([(t, -1.0) for t in ("<unk>", "▁", *known)], 0))
        inner.normalizer = normalizers.Sequence([normalizers.NFKC(), normalizers.Strip()])
        inner.pre_tokenizer = pre_tokenizers.Sequence(
            [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
        )
        inner.decoder = decoders.Metaspace()
        tokenizer = PreTrainedTokenizerFast(tokenizer_object=inner, unk_token="<unk>")
    else:
        tokenizer = ByT5Tokenizer()
    return lambda text: tokenizer.decode(tokenizer(text)["input_ids"], skip_special_tokens=True)


@st.composite
def labelled_texts(draw):
    awkward = st.sampled_from(
        [*"aAb1 \n\t#|>@=｜，<é供▁", "e\u0301", "</s>", "[SEP]", "#97#", "none"]
    )
    text = "".join(draw(st.lists(awkward | st.characters(codec="utf-8"), min_size=1, max_size=12)))
    labels = draw(st.sampled_from([UNTYPED, TYPED, Labels(("t",), TYPED.roles)]))
    spans = [text[a:b] for a in range(len(text)) for b in range(a + 1, len(text) + 1)]
    arguments = st.builds(Argument, st.sampled_from(labels.roles), st.sampled_from(spans))
    events = st.builds(
        Event, st.sampled_from(labels.types), st.lists(arguments, max_size=2).map(tuple)
    )
    return labels, text, draw(st.lists(st.builds(CausalPair, events, events), max_size=3))


def span_pair(cause, effect):
    return CausalPair(*(Event("event", (Argument("span", text),)) for text in (cause, effect)))


@pytest.mark.parametrize("kind", ["sentencepiece", "wordpiece", "bytes"])
@given(labelled_texts())
@example((UNTYPED, "a b, a  b, A B", [span_pair("a  b", "A B"), span_pair("a b", "a b")]))
def test_any_text_survives_being_written_out_and_parsed_back(kind, case):
    labels, text, pairs = case
    form = Linearisation(labels, through_tokenizer(kind))
    assert form.parse(through_tokenizer(kind)(form.write(pairs, text)), text) == pairs


def test_what_a_tokenizer_only_reshapes_is_written_plainly():
    form = Linearisation(UNTYPED, through_tokenizer("wordpiece"))
    pairs, text = [span_pair("Smog 供给", "pH<7")], "Smog 供给, so pH<7"
    assert form.write(pairs, text) == "Smog 供给 > pH#60#7"
    assert form.parse("smog 供 给 > ph # 60 # 7", text) == pairs


def test_faults_in_a_generated_line_are_kept():
    form = Linearisation(Labels(("up", "down"), ("who", "where")), str)
    assert form.parse("some words", "oil") is None
    assert form.parse("up @ why = gas > sideways @ oil | down", "oil") == [
        CausalPair(
            Event("up", (Argument("why", "gas"),)), Event("sideways", (Argument("", "oil"),))
        ),
        CausalPair(Event("down"), Event("")),
    ]


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return save_small_seq2seq(tmp_path_factory.mktemp("t5"), sample().train)


def linked(text, *links):
    events = {word: span_event(text, text.index(word), text.index(word) + 1) for word in text[::2]}
    return Example(text, text, tuple(CausalPair(events[c], events[e]) for c, e in links))


@pytest.mark.parametrize("kind", ["t5", "bart", "marian"])
def test_it_learns_chinese_pairs_of_the_same_types(kind, tmp_path):
    examples = [
        linked("雨致洪，旱致灾", "雨洪", "旱灾"),
        linked("火生烟与热", "火烟", "火热"),
        linked("天很蓝"),
    ]
    settings = save_small_seq2seq(tmp_path, examples, kind) | {"learning_rate": 5e-3}
    changes = {"training.min_steps": 80}
    adapter = build("seq2seq", settings, labels=UNTYPED, changes=changes, main_metric="pair")
    adapter.fit(examples, examples)
    adapter.save(tmp_path / "saved")
    loaded = build("seq2seq", settings, labels=UNTYPED)
    loaded.load(tmp_path / "saved")
    assert weights(loaded).equal(weights(adapter))
    assert loaded.predict(examples) == [list(example.pairs) for example in examples]
    assert adapter.summary.curve[-1].dev_f1 == 100


def test_a_long_text_is_read_whole_in_windows(small):
    adapter = build("seq2seq", small | {"window": 32}, labels=UNTYPED)
    text = "供" * 300 + "减少"
    last = CausalPair(span_event(text, 300, 301), span_event(text, 301, 302))
    adapter.fit([Example("1", text, (last,))], [])
    read = []

    def generate(sources, *_):
        read.extend(sources)
        return ["减 > 少" if "少" in adapter.network.decode(ids) else "?" for ids in sources]

    adapter.network.generate = generate
    assert adapter.predict([Example("1", text)]) == [[last]]
    assert max(map(len, read)) <= 32
    assert adapter.answer_counts.unparsed == len(read) - 1


def weights(adapter):
    return torch.cat([weight.flatten() for weight in adapter.network.model.parameters()])


def test_training_resumes_to_the_same_weights(small, tmp_path, monkeypatch):
    monkeypatch.setattr("ece_bench.nn.training_state.SAVE_SECONDS", 0)

    def fitted(**context):
        changes = {"training.batch_size": 4, "training.average_epochs": 1}
        adapter = build("seq2seq", small | {"train_embeddings": False}, changes=changes, **context)
        adapter.fit(TRAIN, [])
        return adapter

    def interrupt(stage, *_):
        if stage.startswith("epoch 2"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fitted(work_dir=tmp_path, progress=interrupt)
    resumed = fitted(work_dir=tmp_path)
    assert resumed.summary.resumed_core_seconds > 0
    assert resumed.summary.trained_parameters < resumed.summary.parameters
    assert weights(resumed).equal(weights(fitted()))


def test_it_trains_predicts_and_reloads_on_a_simulated_gpu(small, tmp_path):
    with simulated_cuda():
        changes = {"training.epochs": 1, "training.precision": "auto"}
        adapter, loaded = (build("seq2seq", small, changes=changes, device="cuda:0") for _ in "ab")
        adapter.fit(TRAIN, TEXTS)
        assert weights(adapter).is_cuda
        adapter.save(tmp_path)
        loaded.load(tmp_path)
        assert weights(loaded).equal(weights(adapter))
        assert loaded.predict(TEXTS) == adapter.predict(TEXTS)


def test_a_cell_names_its_model_and_its_checkpoint_needs_no_other_file(tmp_path):
    settings = save_small_seq2seq(tmp_path / "my-t5", sample().train)
    overrides = settings | {"training.epochs": 1, "training.min_steps": 0}
    result = run_experiment("demo", models="seq2seq", overrides=overrides, out=tmp_path / "out")
    (cell,) = result.cells
    assert cell.record.training.base_model == "my-t5, fine-tuned"
    assert cell.record.training.answers["test"].unparsed is not None
    assert str(tmp_path) not in json.dumps(cell.record.model_dump(mode="json"))
    (tmp_path / "my-t5").rename(tmp_path / "gone")
    for text, pairs in zip(TEXTS, load_checkpoint(cell.path).predict(TEXTS), strict=True):
        assert all(
            (a.start is None) != (a.text in text.text) for a in arguments_of(pairs) if a.text
        )


def test_an_unsuitable_model_is_refused_with_the_cause(small, small_bert, tmp_path):
    with pytest.raises(InputError, match="not an encoder-decoder"):
        build("seq2seq", {"model": small_bert["encoder.name"]}).fit(TRAIN, [])
    with pytest.raises(InputError, match="no token for 100%"):
        build("seq2seq", small, labels=UNTYPED).fit([linked("ДаЖб".upper(), "ДЖ")], [])
    save_small_seq2seq(tmp_path, TRAIN)
    for file in tmp_path.glob("tokenizer*"):
        file.unlink()
    with pytest.raises(InputError, match="tokenizer's files"):
        build("seq2seq", {"model": str(tmp_path)}).fit(TRAIN, [])
