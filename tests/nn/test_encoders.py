"""An encoder works as its name says, or is refused with the cause."""

import json
import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file

from ece_bench.errors import InputError
from ece_bench.helpers.hub import DEFAULT_ENCODERS, load_local_first
from ece_bench.nn.encoders.pretrained import Pretrained
from ece_bench.nn.tokens import unknown_share
from tests.neural import build, sample, save_small_bert

SIZES = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}


@pytest.fixture
def folder(small_bert, tmp_path):
    return shutil.copytree(small_bert["encoder.name"], tmp_path / "encoder")


def fit(folder, profile="compact", **changes):
    changes = {f"encoder.{key}": value for key, value in changes.items()}
    changes |= {"encoder.name": str(folder), "encoder.layers": [-1], "training.epochs": 1}
    adapter = build("dualcor", profile=profile, changes=changes)
    adapter.fit(sample().train[:8], sample().dev[:2])
    return adapter


def replace_model(folder, model_type, **options):
    from transformers import AutoConfig, AutoModel

    size = json.loads((folder / "config.json").read_text())["vocab_size"]
    config = AutoConfig.for_model(model_type, vocab_size=size, **options)
    AutoModel.from_config(config).save_pretrained(folder)


def test_a_folder_with_no_tokenizer_is_refused(folder):
    for file in [*folder.glob("tokenizer*"), *folder.glob("vocab*")]:
        file.unlink()
    with pytest.raises(InputError, match="no tokenizer files"):
        fit(folder)


@pytest.mark.parametrize("profile", ["compact", "paper"])
def test_weights_under_other_names_are_refused(folder, profile):
    file = folder / "model.safetensors"
    save_file({f"mine.{name}": t.clone() for name, t in load_file(file).items()}, file)
    with pytest.raises(InputError, match=r"lack \d+ of its weights.*other names, such as mine\."):
        fit(folder, profile)


def test_a_missing_pooler_does_not_matter(folder):
    file = folder / "model.safetensors"
    save_file({name: t.clone() for name, t in load_file(file).items() if "pool" not in name}, file)
    assert fit(folder).summary.curve[0].loss > 0


def test_a_truncated_weights_file_is_named(folder):
    file = folder / "model.safetensors"
    file.write_bytes(file.read_bytes()[:-100])
    with pytest.raises(InputError, match="weights file is damaged"):
        fit(folder)


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"model_type": "gpt2"}, "causal"),
        ({"model_type": "qwen2"}, "causal"),
        ({"model_type": "bert", "is_decoder": True}, "causal"),
        ({"model_type": "xlnet"}, "not a masked language model"),
        ({"model_type": "t5"}, "encoder-decoder"),
        ({"model_type": "bart"}, "encoder-decoder"),
    ],
)
def test_other_architectures_are_refused_with_the_cause(folder, config, cause):
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(InputError, match=cause):
        fit(folder)


@pytest.mark.filterwarnings("ignore:.*torch.jit.script")
@pytest.mark.parametrize("profile", ["compact", "paper"])
@pytest.mark.parametrize("model_type", ["deberta-v2", "roberta", "electra"])
def test_other_masked_models_work(folder, model_type, profile):
    replace_model(folder, model_type, intermediate_size=16, max_position_embeddings=66, **SIZES)
    adapter = fit(folder, profile)
    assert adapter.backbone.pretrained.positions == (64 if model_type == "roberta" else 66)
    long = sample().dev[0].unlabelled()
    assert len(adapter.predict([type(long)("long", long.text * 9)])) == 1


def test_a_vocabulary_of_another_language_is_refused(folder):
    from transformers import BertTokenizer

    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *"abcdefghijklmnopqrstuvwxyz"]
    BertTokenizer({token: number for number, token in enumerate(tokens)}).save_pretrained(folder)
    with pytest.raises(InputError, match=r"no token for \d+% of the training texts"):
        fit(folder)


def test_one_byte_of_a_character_does_not_count_as_knowing_it():
    from tokenizers.pre_tokenizers import ByteLevel
    from transformers import RobertaTokenizer

    tokens = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *sorted(ByteLevel.alphabet())]
    tokenizer = RobertaTokenizer({token: number for number, token in enumerate(tokens)}, [])
    assert unknown_share(tokenizer, "character", ["a 铁矿石"]) == 0.75
    assert unknown_share(tokenizer, "word", ["a 铁矿石"]) == 0


def test_a_window_is_honoured_or_refused(tmp_path):
    save_small_bert(tmp_path, positions=2048)
    for profile in ("compact", "paper"):
        aligner = fit(tmp_path, profile, window=1024).backbone.aligner
        assert [len(window) for window in aligner.instances("价" * 1024)] == [1024]
    with pytest.raises(InputError, match=r"window is 1,500.*room for 1,024"):
        fit(tmp_path, "paper", window=1500)


def test_no_kernel_is_fetched_from_the_hub(folder, monkeypatch):
    from transformers import PreTrainedModel

    asked = []
    monkeypatch.setattr(PreTrainedModel, "set_use_kernels", lambda _, use, *a: asked.append(use))
    Pretrained(str(folder)).load_model()
    assert asked == [False]


@pytest.mark.parametrize("is_cached", [True, False])
def test_the_network_is_used_only_for_files_that_are_not_cached(is_cached):
    calls = []

    def load(name, revision, local_files_only=False):
        calls.append((len(revision), local_files_only))
        if local_files_only and not is_cached:
            raise FileNotFoundError(name)

    load_local_first(load, DEFAULT_ENCODERS["zh"])
    assert calls == [(40, True)] + [(40, False)] * (not is_cached)


def test_loading_a_model_leaves_the_process_as_it_was(folder, tmp_path, monkeypatch):
    import os

    from transformers.utils import logging

    from ece_bench.checkpoint import save_checkpoint
    from ece_bench.extraction import Extractor
    from ece_bench.registry import load_model

    adapter = fit(folder)
    save_checkpoint(load_model("dualcor"), {}, adapter.context, adapter, tmp_path / "saved")
    monkeypatch.setattr("ctypes.CDLL", lambda *_, **__: pytest.fail("malloc was retuned"))
    monkeypatch.delenv("ONEDNN_PRIMITIVE_CACHE_CAPACITY", raising=False)
    logging.set_verbosity_warning()
    logging.enable_progress_bar()

    def state():
        settings = logging.get_verbosity(), logging.is_progress_bar_enabled(), dict(os.environ)
        return torch.get_rng_state().tolist(), settings

    before = state()
    Extractor.load(Path(tmp_path, "saved")).extract(sample().dev[0].text)
    assert state() == before
