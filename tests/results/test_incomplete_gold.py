"""The figures of "Incomplete gold" in docs/results.md, from the reference predictions."""

from collections import defaultdict
from pathlib import Path

from ece_bench.data import load_dataset, read_predictions

ROOT = Path(__file__).parents[2]


def test_the_results_page_gives_the_share_of_false_pairs_that_a_sister_record_has(shared_data):
    data, records = load_dataset("ece-ccks"), defaultdict(list)
    for example in (*data.train, *data.dev, *data.test):
        records[example.text.partition("###")[0]].append(example)
    shares = []
    for row in sorted((ROOT / "results/table1/compact").iterdir()):
        false = elsewhere = 0
        for file in row.glob("seed-*/test.jsonl.gz") if row.name != "linear" else ():
            predicted = read_predictions(file)
            for example in data.test:
                if len(sisters := records[example.text.partition("###")[0]]) > 1:
                    wrong = {p.types for p in predicted[example.id]} - {
                        p.types for p in example.pairs
                    }
                    false += len(wrong)
                    elsewhere += len(wrong & {p.types for sister in sisters for p in sister.pairs})
        if false:
            shares.append(round(100 * elsewhere / false))
    assert (
        f"{min(shares)} to {max(shares)}% of the type pairs"
        in (ROOT / "docs/results.md").read_text()
    )
