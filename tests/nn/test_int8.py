import pytest
import torch
from torch import nn

from ece_bench.nn.encoders.int8 import Int8Linear, supports_int8
from tests.neural import build, sample, save_small_bert

pytestmark = pytest.mark.skipif(not supports_int8("cpu"), reason="needs an x86 processor")


def test_a_layer_is_close_to_float32_and_a_token_does_not_depend_on_its_batch():
    torch.manual_seed(0)
    layer, vectors = nn.Linear(96, 48), torch.randn(3, 7, 96) + 1
    vectors[0, 0], vectors[0, 1] = 1000 * vectors[0, 0], 0
    exact, found = layer(vectors), Int8Linear(layer)(vectors)
    assert ((found - exact).norm(dim=-1) < 0.04 * exact.norm(dim=-1)).all()
    assert torch.equal(Int8Linear(layer)(vectors[2:, :2]), found[2:, :2])


def test_its_features_are_close_but_have_their_own_cache_key(tmp_path):
    bert = save_small_bert(tmp_path)
    plain, small = (
        build("dualcor", profile="compact", changes=bert | {"encoder.int8": on}).backbone
        for on in (False, True)
    )
    ids = [plain.aligner.tokenize(sample().train[0].text).ids]
    assert 0 < abs(plain.frozen(ids)[0] - small.frozen(ids)[0]).max() < 0.1
    assert plain.frozen.key != small.frozen.key
