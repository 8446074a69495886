import pytest

from ece_bench.data import load_dataset
from tests.neural import build, ece_f1


@pytest.mark.slow
@pytest.mark.usefixtures("shared_data")
def test_the_paper_profile_learns_a_few_real_texts():
    data = load_dataset("ece-ccks")
    examples = [example for example in data.train if len(example.text) <= 24][:2]
    changes = {"training.epochs": 4, "training.min_steps": 60, "training.learning_rate": 2e-4}
    adapter = build("dualcor", profile="paper", labels=data.labels, changes=changes)
    adapter.fit(examples, examples)

    assert adapter.summary.parameters == pytest.approx(107e6, rel=0.01)
    prefix = adapter.backbone.pretrained.tokenizer.convert_ids_to_tokens(
        adapter.members[0].encoder.prefix
    )
    assert len(prefix) == 207
    assert prefix[-2:] == ["[unused39]", "[SEP]"] and "[UNK]" not in prefix
    assert ece_f1(examples, adapter.predict(examples)) == 100
