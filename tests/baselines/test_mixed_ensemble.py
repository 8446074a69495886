"""TriggerLink, PairFirst and CasECE as one model."""

import pytest
import torch

from ece_baselines.casece import CascadeNetwork
from ece_baselines.pair_first import PairFirstNetwork
from ece_baselines.pair_linking import PairLinkingNetwork
from ece_baselines.trigger_link import TriggerLinkNetwork
from ece_bench.schema import UNTYPED
from tests.neural import build, sample, two_links

ONE_EPOCH = {"training.epochs": 1, "encoder.width": 16}


def fitted(model, **changes):
    adapter = build(model, {"pointer_width": 16}, changes=ONE_EPOCH | changes)
    adapter.fit(sample().train[:16], [])
    return adapter


@pytest.mark.parametrize("members", [1, 2])
def test_each_model_is_trained_as_often_as_the_profile_says(members):
    adapter = fitted("mixed-ensemble", **{"training.members": members})
    kinds = [TriggerLinkNetwork, PairFirstNetwork, CascadeNetwork] * members
    assert list(map(type, adapter.members)) == kinds
    assert adapter.summary.members == len(kinds)
    assert [epoch.member for epoch in adapter.summary.curve] == list(range(len(kinds)))


def test_a_member_is_trained_as_the_model_alone_would_be():
    member, alone = (fitted(model).members[0] for model in ("mixed-ensemble", "trigger-link"))
    torch.testing.assert_close(member.state_dict(), alone.state_dict(), rtol=0, atol=0)


def test_where_spans_are_events_only_models_that_link_spans_take_part(tmp_path):
    options = {"labels": UNTYPED, "language": "en", "changes": ONE_EPOCH}
    adapter = build("mixed-ensemble", main_metric="pair", **options)
    adapter.fit(two_links(16, 0), [])
    adapter.save(tmp_path)
    restored = build("mixed-ensemble", **options)
    restored.load(tmp_path)
    for model in (adapter, restored):
        kinds = [TriggerLinkNetwork, PairLinkingNetwork, CascadeNetwork]
        assert list(map(type, model.members)) == kinds
