import pytest
import torch
from torch.nn import functional
from torch.testing import assert_close

from dualcor import grid
from dualcor.config import DualCorConfig
from dualcor.grid import GridTable
from dualcor.reference import dense_logits
from dualcor.tagging import tag_pairs
from ece_bench.errors import InputError
from ece_bench.nn.encoders.pretrained import Pretrained
from tests.neural import build, ece_f1, sample, save_small_bert, untrained


def table_and_inputs(**settings):
    torch.manual_seed(0)
    table = GridTable(DualCorConfig(zero_start=False, **settings), 16, 12, 0.01).double()
    inputs = [torch.randn(3, n, 16, dtype=torch.double, requires_grad=True) for n in (9, 5)]
    return table, inputs


def values_and_gradients(logits, table, inputs):
    return logits, torch.autograd.grad(logits.sin().sum(), [*inputs, *table.parameters()])


@pytest.mark.parametrize("projections", [True, False])
def test_the_factorised_head_equals_equations_2_to_4(projections):
    table, inputs = table_and_inputs(projections=projections)
    assert_close(
        values_and_gradients(table(*inputs), table, inputs),
        values_and_gradients(dense_logits(table, *inputs), table, inputs),
    )


@pytest.mark.parametrize("fusion", ["concatenation", "addition"])
def test_the_other_fusions_let_types_and_tokens_interact_in_any_chunks(fusion, monkeypatch):
    table, inputs = table_and_inputs(fusion=fusion)
    whole = values_and_gradients(table(*inputs), table, inputs)
    difference_of_types = whole[0][:, :, 0] - whole[0][:, :, 1]
    assert difference_of_types.std(1).min() > 1e-3
    monkeypatch.setattr(grid, "CHUNK_ELEMENTS", 1)
    monkeypatch.setattr(grid, "MAX_STORED_ELEMENTS", 1)
    assert_close(values_and_gradients(table(*inputs), table, inputs), whole)


@pytest.mark.parametrize("power", [1, 2])
def test_the_loss_is_summed_cross_entropy_on_a_power_of_p(power):
    network, batch = untrained("dualcor", {"squared_probability": power == 2})
    probabilities = torch.stack(network(batch), 2).sigmoid() ** power
    targets = torch.zeros_like(probabilities)
    for text, pairs in enumerate(batch.gold):
        for table, token, *rest in tag_pairs(pairs):
            targets[(text, token, table, *rest)] = 1
    dense = functional.binary_cross_entropy(
        probabilities[batch.mask], targets[batch.mask], reduction="sum"
    )
    assert_close(network.loss(batch), dense, rtol=1e-4, atol=0)


def test_the_literal_recipe_is_the_same_model(small_bert):
    options = {"profile": "paper", "changes": small_bert}
    fast, batch = untrained("dualcor", **options)
    literal, _ = untrained("dualcor.reference:LiteralDualCor", **options)
    literal.load_state_dict(fast.state_dict())
    assert_close(literal(batch), fast(batch), atol=1e-4, rtol=1e-4)


def model_inputs(network, batch):
    seen = {}
    network.encoder.model.register_forward_pre_hook(
        lambda _, __, inputs: seen.update(inputs), with_kwargs=True
    )
    network(batch)
    return network.encoder.embed(batch).inputs, seen


def test_the_input_is_equation_1(tmp_path):
    bert = save_small_bert(tmp_path, unused=20, positions=512)
    network, batch = untrained("dualcor", profile="paper", changes=bert, texts=1)
    ids, inputs = model_inputs(network, batch)
    prefix = ["[CLS]"]
    for number, name in enumerate(sample().labels.types, 1):
        prefix += [*name, f"[unused{number}]"]
    text = next(example.text for example in sample().train if example.pairs).lower()
    tokens = Pretrained(str(tmp_path)).tokenizer.convert_ids_to_tokens(ids[0])
    assert tokens == [*prefix, "[SEP]", *text, "[SEP]"]
    assert inputs["token_type_ids"][0].tolist() == [0] * (len(prefix) + 1) + [1] * (len(text) + 1)
    assert all(tokens[index].startswith("[unused") for index in network.encoder.marker_indices)
    assert "position_ids" not in inputs


@pytest.mark.parametrize("unused", [0, 4])
def test_too_few_unused_tokens_and_a_prefix_that_overflows(unused, tmp_path):
    bert = save_small_bert(tmp_path, unused=unused, positions=32)
    network, batch = untrained("dualcor", profile="paper", changes=bert)
    ids, inputs = model_inputs(network, batch)
    markers = ids[0, network.encoder.marker_indices].tolist()
    assert len(set(markers)) == len(sample().labels.types)
    assert len(network.encoder.prefix) > 32 > inputs["position_ids"].max()
    assert network.loss(batch).isfinite()


def test_with_a_shared_prefix_only_the_markers_join_a_text(small_bert):
    network, batch = untrained(
        "dualcor", {"shared_prefix": True}, profile="paper", changes=small_bert
    )
    ids, _ = model_inputs(network, batch)
    assert ids.shape[1] == len(sample().labels.types) + batch.length + 3


@pytest.mark.parametrize("type_aware", [True, False])
def test_type_vectors_depend_on_the_text_only_when_type_aware(type_aware):
    network, batch = untrained("dualcor", {"type_aware": type_aware})
    types = []
    network.cause_table.register_forward_pre_hook(lambda _, inputs: types.append(inputs[1]))
    network(batch)
    assert types[0][0].equal(types[0][1]) != type_aware


@pytest.mark.parametrize(
    "ablation",
    [
        {"intra": False},
        {"inter": False},
        {"type_aware": False},
        {"fusion": "concatenation"},
        {"fusion": "addition"},
    ],
    ids=str,
)
def test_each_ablation_learns(ablation):
    examples = sample().train[:8]
    adapter = build("dualcor", ablation, changes={"training.min_steps": 100})
    adapter.fit(examples, examples)
    assert ece_f1(examples, adapter.predict(examples)) > 60


def test_removing_both_correlations_is_refused():
    with pytest.raises(InputError, match="cannot both be false"):
        build("dualcor", {"intra": False, "inter": False})
