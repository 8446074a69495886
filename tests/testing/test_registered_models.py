"""Every registered model meets the contract: registering one adds it here."""

import pytest

from ece_bench.config.loading import load_profile
from ece_bench.registry import model_names
from ece_bench.testing import check_adapter

# Forty updates are enough for every model to learn the contract's examples.
BRIEF = {"training.min_steps": 0, "training.epochs": 20, "training.batch_size": 6}


@pytest.mark.parametrize("name", model_names())
def test_contract(name):
    results = check_adapter(name, profile=load_profile("tiny", BRIEF))
    assert [result for result in results if result.status != "passed"] == []
