from ece_bench.data.corpora.ece_ccks import LABELS
from ece_bench.extraction.held_out import held_out
from ece_bench.extraction.links import make_links
from ece_bench.schema import Argument, CausalPair, Event, Example, Labels


def example(cause, effect):
    text = f"今年{cause}供应减少导致{effect}价格上涨"
    first, second = (
        Argument("product", p, text.index(p), text.index(p) + 2) for p in (cause, effect)
    )
    return Example(cause, text, (CausalPair(Event("减", (first,)), Event("涨", (second,))),))


def test_made_texts_are_repeatable_rightly_placed_and_apart_from_the_held_out_ones():
    made = make_links([], LABELS, 2400)
    events = [(e.text, event) for e in made for pair in e.pairs for event in pair.events]
    assert made == make_links([], LABELS, 2400)
    assert {len(e.pairs) for e in made} == {0, 1, 2}
    assert not any(set(e.text) & set("{}[]<>~|") for e in made)
    assert all(event.type in LABELS.types for _, event in events)
    assert all(text[a.start : a.end] == a.text for text, event in events for a in event.arguments)
    assert len(held_out("denials.txt")) >= 100
    assert not {text.rstrip("。") for text in held_out("denials.txt")} & {e.text for e in made}


def test_training_texts_are_negated_and_joined_whatever_their_labels():
    train = [example("铜矿", "电缆"), example("大豆", "豆油")]
    *denials, both = make_links(train, Labels.seen_in(train), 12)
    assert [denial.pairs for denial in denials] == [(), ()]
    assert not {denial.text for denial in denials} & {e.text for e in train}
    arguments = [a for pair in both.pairs for event in pair.events for a in event.arguments]
    assert sorted(both.text[a.start : a.end] for a in arguments) == sorted(
        ["铜矿", "电缆", "大豆", "豆油"]
    )
