import pytest

from ece_bench.registry import load_model, model_names
from ece_bench.results.sources import source_digests
from tests.drift import drifted, measure, stored


@pytest.mark.parametrize("model", model_names())
def test_a_model_computes_what_its_version_always_did(model, small_bert):
    expected = stored()[model]
    assert load_model(model).version == expected["version"], "run `make digests`"
    assert not drifted(measure(model, small_bert), expected["figures"]), "raise its `version`"


@pytest.mark.parametrize("model", model_names())
def test_the_committed_digests_are_those_of_the_sources(model):
    assert not list(source_digests(load_model(model))), "run `make digests`"


def test_a_small_change_to_training_counts_as_drift(small_bert, monkeypatch):
    monkeypatch.setattr("ece_bench.nn.schedule.Schedule.rate", lambda *_: 0.5)
    assert drifted(measure("dualcor", small_bert), stored()["dualcor"]["figures"])
