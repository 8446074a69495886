import pytest
import torch
from torch.testing import assert_close

from ece_bench.nn.encoders.bert_attention import (
    NAME,
    SUPPORTED_MODELS,
    stock_attention,
    use_fast_attention,
)
from ece_bench.nn.speedups import attend


@pytest.mark.parametrize("model_type", SUPPORTED_MODELS)
def test_it_equals_the_librarys_in_values_and_gradients(model_type):
    from transformers import AutoConfig, AutoModel

    torch.manual_seed(0)
    sizes = {"vocab_size": 20, "hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = AutoConfig.for_model(model_type, initializer_range=0.5, **sizes)
    model = AutoModel.from_config(config).eval()
    ids, mask = torch.randint(3, 20, (2, 6)), torch.arange(6) < torch.tensor([[6], [3]])

    def results():
        states = model(ids, attention_mask=mask).last_hidden_state[mask]
        return states, torch.autograd.grad(states[:, 0].sum(), model.get_input_embeddings().weight)

    use_fast_attention(model)
    with stock_attention(model):
        assert model.config._attn_implementation == "sdpa"
        expected = results()
    assert model.config._attn_implementation == NAME
    assert_close(results(), expected, atol=1e-4, rtol=1e-4)


def test_attention_dropout_has_the_rate_asked_for():
    torch.manual_seed(0)
    query = torch.zeros(1, 1, 400, 1, requires_grad=True)
    weights = attend(query, query, torch.eye(400), torch.ones(400, dtype=torch.bool), 0.1)
    assert (weights == 0).float().mean().item() == pytest.approx(0.1, abs=0.003)
    assert weights.sum(-1).mean().item() == pytest.approx(1, abs=0.003)


def test_scores_computed_again_give_the_same_gradient(monkeypatch):
    def gradient():
        torch.manual_seed(0)
        vectors = torch.randn(2, 2, 5, 4, requires_grad=True)
        attended = attend(vectors, vectors, vectors, torch.ones(5, dtype=torch.bool), 0.3)
        return torch.autograd.grad(attended.square().sum(), vectors)

    kept = gradient()
    monkeypatch.setattr("ece_bench.nn.speedups.MAX_STORED_SCORE_BYTES", 0)
    assert_close(gradient(), kept)
