import pytest

from ece_bench.nn.encoders.bert_attention import stock_attention
from ece_bench.nn.encoders.finetuned import FinetunedEncoder
from ece_bench.results.speed import read_speed
from ece_bench.speed.bare_encoder import record_passes, replay_passes
from tests.neural import untrained


@pytest.mark.parametrize(("model", "count"), [("dualcor", 1), ("plmee", 3), ("casece", 4)])
def test_the_bare_encoder_repeats_a_models_passes(model, count, small_bert):
    network, batch = untrained(model, profile="paper", changes=small_bert, texts=1)
    assert isinstance(network.encoder, FinetunedEncoder)
    shapes = []
    network.encoder.model.register_forward_hook(
        lambda _, __, out: shapes.append((out[0].shape, out[0].requires_grad))
    )
    with record_passes(network.encoder) as passes:
        network.loss(batch)
    with stock_attention(network.encoder):
        replay_passes(network.encoder, passes, batch)
    assert len(passes) == count
    assert shapes[:count] == shapes[count:]


def test_the_command_stores_a_record_and_never_overwrites_one(cli, tmp_path):
    options = "--models casece --profile tiny --dataset sample --texts 2 --out".split()  # noqa: SIM905
    result = cli("speed", *options, tmp_path)
    assert result.returncode == 0 and "synthetic" in result.stdout
    (row,) = read_speed(tmp_path / "speed.json").rows
    assert row.model == "casece" and row.measured.training > 0 and row.bare_encoder.inference > 0
    assert "--replace" in cli("speed", *options, tmp_path).stderr


def test_a_model_without_an_encoder_is_refused(cli):
    result = cli("speed", "--models", "linear")
    assert result.returncode == 2 and "no encoder" in result.stderr
