import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from ece_bench.errors import InputError, TrainingError
from ece_bench.metrics.thresholds import tune_thresholds
from ece_bench.nn import Instance, Span, TokenEvent, TokenPair
from ece_bench.nn.batching import inference_order, training_order
from ece_bench.nn.training_state import precisions_so_far
from ece_bench.schema import Example
from tests.neural import build, ece_f1, sample, untrained, weights

TRAIN, DEV = sample().train[:48], sample().train[:24]


def fitted(model="pair-first", **options):
    adapter = build(model, **options)
    adapter.fit(TRAIN, DEV)
    return adapter


@given(st.lists(st.integers(1, 90), min_size=1), st.integers(1, 9))
def test_batches_hold_every_text_once(lengths, size):
    training = training_order(lengths, size, 8, np.random.default_rng(0))
    for batches in (training, list(inference_order(lengths, 64, 8))):
        assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))


def test_the_seed_decides_the_weights():
    assert weights(fitted(seed=1)).equal(weights(fitted(seed=1)))
    assert not weights(fitted(seed=1)).equal(weights(fitted(seed=2)))


def test_the_best_epoch_on_dev_is_kept(monkeypatch):
    scores, seen = iter([10.0, 30.0, 20.0, 30.0]), []
    adapter = build("pair-first", changes={"training.epochs": 3})

    def run(predictor, networks):
        seen.append(torch.cat([w.flatten() for w in networks[0].parameters()]))

    monkeypatch.setattr("ece_bench.nn.adapter.Predictor.run", run)
    monkeypatch.setattr("ece_bench.nn.adapter.tune_thresholds", lambda *_: (next(scores), {}))
    adapter.fit(TRAIN, DEV)
    assert [weights(adapter).equal(epoch) for epoch in seen[:3]] == [False, True, False]


def test_each_threshold_is_tuned_on_its_own():
    def decode(thresholds):
        found = (thresholds["a"] == 0.2) + (thresholds["b"] == 0.7)
        return [example.pairs if n < 12 * found else () for n, example in enumerate(DEV)]

    assert tune_thresholds(decode, DEV, "ab", [0.2, 0.5, 0.7], "ece") == (100, {"a": 0.2, "b": 0.7})


def test_an_interrupted_ensemble_resumes_to_the_same_weights(tmp_path):
    changes = {"training.members": 2}

    def interrupt(stage, done, total):
        if stage == "member 2/2, epoch 2/2":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fitted(changes=changes, work_dir=tmp_path, progress=interrupt)
    stages = []
    resumed = fitted(changes=changes, work_dir=tmp_path, progress=lambda s, *_: stages.append(s))
    assert stages == ["member 2/2, epoch 2/2"]
    assert weights(resumed).equal(weights(fitted(changes=changes)))


AVERAGED = {"training.average_epochs": 2, "training.schedule": "constant", "training.patience": 1}


@pytest.mark.parametrize("last_step", [2, 6, 9])
def test_a_run_stopped_at_any_step_resumes_to_the_same_weights(last_step, tmp_path, monkeypatch):
    monkeypatch.setattr("ece_bench.nn.training_state.SAVE_SECONDS", 0)
    monkeypatch.setattr("ece_bench.nn.training.STEPS_BETWEEN_CHECKS", 1)

    def interrupt(stage, done, total):
        if done > last_step:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fitted(changes=AVERAGED, work_dir=tmp_path, progress=interrupt)
    steps, whole = [], fitted(changes=AVERAGED)
    resumed = fitted(changes=AVERAGED, work_dir=tmp_path, progress=lambda _, n, __: steps.append(n))
    assert steps == list(range(last_step + 1, 13))
    assert resumed.summary.curve == whole.summary.curve
    assert weights(resumed).equal(weights(whole))


def test_averaging_changes_the_kept_weights_but_not_the_training():
    averaged = fitted(changes=AVERAGED)
    raw = fitted(changes=AVERAGED | {"training.average_epochs": 0})
    assert [e.loss for e in averaged.summary.curve] == [e.loss for e in raw.summary.curve]
    assert not weights(averaged).equal(weights(raw))


def test_a_damaged_training_state_is_named_and_made_again(tmp_path, caplog):
    whole = fitted(work_dir=tmp_path)
    file = tmp_path / "member-0.safetensors"
    file.write_bytes(file.read_bytes()[:-50])
    assert weights(fitted(work_dir=tmp_path)).equal(weights(whole))
    assert f"{file} is damaged" in caplog.text


def test_an_ensemble_averages_by_string():
    network, _ = untrained("pair-first")
    instance = Instance([5, 6, 5], [0, 1, 2], [1, 2, 3])

    def member(token, probability):
        return [
            TokenPair(TokenEvent(0, (Span(0, token, token, probability),)), TokenEvent(1), 0.75)
        ]

    (pair,) = network.average([member(0, 0.5), member(2, 1.0), []], instance)
    assert pair == TokenPair(TokenEvent(0, (Span(0, 0, 0, 0.5),)), TokenEvent(1), 0.5)


@pytest.mark.parametrize("model", ["dualcor", "bert-softmax"])
def test_an_ensemble_learns_and_reloads(model, tmp_path):
    changes = {"training.members": 2, "training.min_steps": 80}
    adapter, loaded = fitted(model, changes=changes), build(model, changes=changes)
    adapter.save(tmp_path)
    loaded.load(tmp_path)
    assert loaded.predict(DEV) == adapter.predict(DEV)
    assert ece_f1(DEV, loaded.predict(DEV)) > 20


def test_a_nan_loss_stops_training(monkeypatch):
    monkeypatch.setattr("ece_bench.nn.heads.logit", lambda _: torch.nan)
    with pytest.raises(TrainingError, match="nan in epoch 1/2"):
        fitted("dualcor")


def test_training_texts_without_pairs_are_refused():
    with pytest.raises(InputError, match="nothing to learn"):
        build("dualcor").fit([Example("1", "今日无事")], DEV)


def test_a_run_that_resumes_in_another_precision_names_both(tmp_path):
    assert precisions_so_far("float32", tmp_path) == "float32"
    assert precisions_so_far("bfloat16", tmp_path) == "bfloat16 and float32"
