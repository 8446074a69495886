"""Every neural model runs on every kind of encoder, and on labels of any shape."""

import random

import pytest

from ece_bench.errors import InputError
from ece_bench.schema import Argument, CausalPair, Event, Example, Labels
from tests.neural import NEURAL, build, sample, save_small_bert, untrained

ONE_EPOCH = {"training.epochs": 1}


@pytest.mark.parametrize("model", NEURAL)
@pytest.mark.parametrize(("profile", "precision"), [("paper", "float32"), ("compact", "bfloat16")])
def test_a_model_trains_and_reloads(model, profile, precision, small_bert, tmp_path):
    # A low threshold makes the barely trained model go through all its stages.
    changes = (
        small_bert | ONE_EPOCH | {"training.precision": precision, "training.thresholds": [1e-4]}
    )
    adapter, loaded = (build(model, profile=profile, changes=changes) for _ in range(2))
    texts = sample().dev[:4]
    adapter.fit(sample().train[:16], texts)
    adapter.save(tmp_path)
    loaded.load(tmp_path)
    assert loaded.predict(texts) == adapter.predict(texts)
    assert adapter.summary.curve[0].loss > 0


@pytest.mark.parametrize("model", NEURAL)
def test_padding_does_not_change_the_loss(model, small_bert):
    for options in ({}, {"profile": "paper", "changes": small_bert}):
        network, batch = untrained(model, **options)
        padded = type(batch)(batch.instances, "cpu", 60)
        assert network.loss(padded).item() == pytest.approx(network.loss(batch).item(), rel=1e-4)


def test_an_lstm_above_a_fine_tuned_encoder_runs_in_bfloat16_on_any_cpu(small_bert):
    changes = small_bert | ONE_EPOCH | {"training.precision": "bfloat16"}
    adapter = build("pair-first", profile="paper", changes=changes)
    adapter.fit(sample().train[:8], sample().dev[:2])
    assert adapter.summary.precision == "bfloat16"


def examples_over(labels, count):
    chance = random.Random(0)

    def event(start):
        roles = chance.sample(labels.roles, min(len(labels.roles), 1))
        arguments = tuple(Argument(role, "ab", start, start + 2) for role in roles)
        return Event(chance.choice(labels.types), arguments)

    return [Example(str(n), "ab so ab", (CausalPair(event(0), event(6)),)) for n in range(count)]


@pytest.mark.parametrize("model", NEURAL)
@pytest.mark.parametrize(("types", "roles"), [(150, 12), (1, 1), (2, 0)])
def test_any_numbers_of_types_and_roles(model, types, roles):
    labels = Labels(tuple(f"t{n}" for n in range(types)), tuple(f"r{n}" for n in range(roles)))
    examples = [*examples_over(labels, 2), *(Example(f"n{n}", "none") for n in range(8))]
    # A low threshold is not enough for these two: they need training before their tags form a pair.
    steps = {"dualcor": 20, "novel-tagging": 80}.get(model, 0) if roles else 0
    changes = ONE_EPOCH | {"training.thresholds": [1e-4], "training.min_steps": steps}
    adapter = build(model, labels=labels, language="en", changes=changes)
    adapter.fit(examples, examples[:2])
    found = [event for pairs in adapter.predict(examples[:2]) for p in pairs for event in p.events]
    # These two find a pair through its arguments, so with no role they need find none.
    assert found or (not roles and model in ("dualcor", "novel-tagging"))
    assert {event.type for event in found} <= set(labels.types)
    assert {argument.role for event in found for argument in event.arguments} <= set(labels.roles)
    assert adapter.summary.curve[0].loss > 0


def test_weights_made_for_another_encoder_are_refused(small_bert, tmp_path):
    adapter = build("pair-first", profile="compact", changes=small_bert | ONE_EPOCH)
    adapter.fit(sample().train[:8], sample().dev[:2])
    adapter.save(tmp_path / "saved")
    other = save_small_bert(tmp_path / "other", seed=1)
    with pytest.raises(InputError, match="made for another encoder"):
        build("pair-first", profile="compact", changes=other).load(tmp_path / "saved")


def test_a_missing_encoder_is_named(tmp_path):
    adapter = build("dualcor", profile="paper", changes={"encoder.name": str(tmp_path)})
    with pytest.raises(InputError, match="Cannot load the encoder"):
        adapter.fit(sample().train[:8], sample().dev[:2])
