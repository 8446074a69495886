from ece_bench.checkpoint import read_manifest
from ece_bench.data import load_dataset
from ece_bench.extraction.held_out import held_out_statements
from ece_bench.extraction.negatives import (
    make_negatives,
    plain_clauses,
    with_negatives,
)
from ece_bench.extraction.remake import remake
from ece_bench.schema import Argument, CausalPair, Event, Example
from tests.toy import SPEC, Rule

PAIR = CausalPair(
    Event("供给减少", (Argument("product", "铜矿"),)),
    Event("市场价格提升", (Argument("product", "电缆"),)),
)


def test_clauses_with_a_cue_or_room_for_the_pair_are_not_negatives():
    plain, cue, both = (
        "今年智利的铜矿产量少于去年",
        "受此影响市场情绪明显转差了",
        "铜矿紧缺电缆价格一路走高",
    )
    example = Example("1", f"{plain}，{cue}，{both}###另一个片段里的一句很长的话", (PAIR,))
    assert list(plain_clauses(example)) == [plain]


def test_negatives_are_repeatable_distinct_and_apart_from_the_held_out_statements():
    negatives = make_negatives([])
    texts = {example.text for example in negatives}
    held_out = held_out_statements()
    statements = {text.rstrip("。！？") for group in held_out.values() for text in group}
    assert negatives == make_negatives([])
    assert len(texts) == 1500
    assert not any(example.pairs or "{" in example.text for example in negatives)
    assert not texts & statements
    assert 200 <= len(statements) < 2 * len(held_out["financial"])


def test_a_full_stop_says_nothing_of_the_label():
    examples = with_negatives([Example(str(n), "铜矿减产电缆涨价", (PAIR,)) for n in range(1500)])
    positive, negative = (
        sum(example.text.endswith("。") for example in examples if bool(example.pairs) == has_pair)
        for has_pair in (True, False)
    )
    assert 0.8 < positive / negative < 1.25


def test_remake_trains_on_train_and_negatives_then_measures_what_it_saved(tmp_path, monkeypatch):
    given = []
    monkeypatch.setattr(Rule, "fit", lambda self, train, dev: given.extend(train))
    monkeypatch.setattr(
        Rule, "pairs", lambda self, text: [PAIR] if text == "水泥价格下跌。" else []
    )
    evaluation = remake(tmp_path, model=SPEC, dataset="sample", negatives=50, links=0)
    train = [example.id for example in load_dataset("sample").train]
    assert [example.id for example in given] == train + [f"negative-{n}" for n in range(50)]
    assert evaluation.without_pair == {"financial": (129, 130), "general": (80, 80)}
    assert read_manifest(tmp_path).profile.name == "compact"
