import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from ece_bench.config.loading import load_profile
from ece_bench.nn.schedule import Schedule
from ece_bench.nn.weight_average import WeightAverage


def schedule(profile="compact", instances=5600, **changes):
    overrides = {f"training.{key}": value for key, value in changes.items()}
    return Schedule(load_profile(profile, overrides).training, instances)


def test_a_constant_rate_does_not_depend_on_the_cap():
    steps = [1, 122, 245, 246, 1000]
    rates = [[schedule(epochs=cap).rate(step) for step in steps] for cap in (5, 40)]
    assert rates[0] == rates[1] == pytest.approx([1 / 245, 122 / 245, 1, 1, 1])


def test_the_papers_rate_rises_for_a_tenth_and_then_falls_to_nothing():
    paper = schedule("paper")
    assert [paper.rate(step) for step in (350, 700, 7000)] == pytest.approx([0.5, 1, 0], abs=1e-3)
    assert not paper.is_finished([50] + [1] * 8)
    assert paper.is_finished([1] * 10)


@pytest.mark.parametrize(
    ("scores", "finished"),
    [
        ([], False),
        ([10, 30, 20], False),
        ([10, 30, 20, 29], True),
        ([10, 30, 20, 31], False),
        ([100, 100, 100], True),
        ([0, 0, 0, 0], False),
        ([1, 2, 3, 4, 5, 6], True),
    ],
)
def test_training_stops_when_dev_stops_improving(scores, finished):
    assert schedule(patience=2, epochs=6).is_finished(scores) == finished


@given(st.integers(1, 9000), st.integers(1, 50), st.none() | st.integers(1, 9))
def test_the_shortest_run_makes_min_steps(instances, epochs, patience):
    plan, scores = schedule(instances=instances, epochs=epochs, patience=patience), []
    while not plan.is_finished(scores):
        scores.append(50)
    assert len(scores) * plan.epoch_steps >= plan.settings.min_steps


def test_the_average_weighs_recent_steps_and_forgets_the_initial_weights():
    layer = torch.nn.Linear(1, 1, bias=False)
    average = WeightAverage(layer, span=2)
    for step, value in enumerate([4.0, 1.0], 1):
        layer.weight.data.fill_(value)
        average.update(step)
    with average.applied():
        assert layer.weight.item() == pytest.approx((0.5 * 4 + 1) / 1.5)
    assert layer.weight.item() == 1
