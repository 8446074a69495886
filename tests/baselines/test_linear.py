import subprocess
import sys
from dataclasses import replace

from ece_bench.registry import load_model
from ece_bench.schema import CausalPair, Event, Example, Labels
from ece_bench.testing import assert_contract
from ece_bench.testing.examples import contract_examples
from tests.toy import context_for


def fit_and_predict(examples):
    model = load_model("linear").build({}, context_for(Labels.seen_in(examples)))
    model.fit(examples, examples)
    return model.predict([example.unlabelled() for example in examples])


def test_it_does_not_import_torch():
    code = "import sys, ece_baselines.linear; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_it_meets_the_contract_in_english():
    assert_contract("linear", language="en")


def test_it_learns_that_a_text_may_have_no_pair_with_one_type_and_no_roles():
    pairs = (CausalPair(Event("event"), Event("event")),)
    causal = [replace(example, pairs=pairs) for example in contract_examples("zh")]
    plain = [Example(str(n), f"会议将于{n}日召开") for n in range(12)]
    predicted = fit_and_predict(causal + plain)
    assert [len(found) for found in predicted] == [1] * 12 + [0] * 12
    assert all(0 < found[0].score <= 1 for found in predicted[:12])
