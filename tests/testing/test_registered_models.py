"""Every registered model meets the contract: registering one adds it here."""

import pytest

from ece_bench.config.loading import load_profile
from ece_bench.registry import model_names
from ece_bench.testing import check_adapter
from ece_bench.testing.examples import contract_examples
from tests.generative import offline_settings

# Forty updates are enough for every model to learn the contract's examples.
BRIEF = {"training.min_steps": 0, "training.epochs": 20, "training.batch_size": 6}


@pytest.mark.parametrize("name", model_names())
def test_contract(name):
    # `seq2seq` starts from random weights here, and `llm` has nothing to learn.
    changes = {"training.epochs": 2, "training.min_steps": 160} if name == "seq2seq" else {}
    skipped = ["learns", "seed", "saving"] if name == "llm" else []
    with offline_settings(name, contract_examples("zh")) as settings:
        results = check_adapter(name, settings, profile=load_profile("tiny", BRIEF | changes))
    assert [result for result in results if result.status == "failed"] == []
    assert [result.name for result in results if result.status == "skipped"] == skipped
