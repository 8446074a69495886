import pytest

from dualcor.decoding import decode
from dualcor.tagging import INTER, INTRA, Tag, tag_pairs
from ece_bench.data import load_dataset
from ece_bench.nn import Instance, Span, TokenEvent, TokenPair
from ece_bench.nn.spans import END, START
from ece_bench.schema import CAUSE, EFFECT
from tests.neural import build, ece_f1

WORDS = (  # noqa: SIM905
    "Prices of agricultural products rose , but the nationwide soaring prices of corn seeds "
    "decreased the profit in corn planting across the country"
).split()
TEXT = Instance([WORDS.index(word) for word in WORDS], [], [])
PRICE_RISE, PROFIT_DECLINE, OTHER = 0, 1, 2
PRODUCT, REGION, INDUSTRY = 0, 1, 2


def span(role, phrase):
    words = phrase.split()
    first = next(i for i in range(len(WORDS)) if WORDS[i : i + len(words)] == words)
    return Span(role, first, first + len(words) - 1)


CAUSE_SPANS = span(REGION, "nationwide"), span(PRODUCT, "corn seeds")
EFFECT_SPANS = span(INDUSTRY, "corn planting"), span(REGION, "across the country")
PAIR = TokenPair(TokenEvent(PRICE_RISE, CAUSE_SPANS), TokenEvent(PROFIT_DECLINE, EFFECT_SPANS))


def row(table, event_type, correlation, spans):
    return {
        Tag(table, token, event_type, correlation, s.role, boundary): 1.0
        for s in spans
        for boundary, token in ((START, s.first), (END, s.last))
    }


FIGURE_2 = (
    row(CAUSE, PRICE_RISE, INTRA, CAUSE_SPANS)
    | row(CAUSE, PRICE_RISE, INTER, EFFECT_SPANS)
    | row(EFFECT, PROFIT_DECLINE, INTRA, EFFECT_SPANS)
    | row(EFFECT, PROFIT_DECLINE, INTER, CAUSE_SPANS)
)


def test_a_pair_is_tagged_as_in_figure_2():
    assert set(tag_pairs([PAIR])) == set(FIGURE_2)


def test_the_example_of_section_4_2():
    """The first product is Intra in the cause table, but not Inter in the effect table."""
    unconfirmed = row(CAUSE, PRICE_RISE, INTRA, [span(PRODUCT, "agricultural products")])
    assert decode(FIGURE_2 | unconfirmed, TEXT) == [PAIR]


def test_without_inter_tags_every_cause_meets_every_effect():
    other = TokenPair(TokenEvent(OTHER, (Span(0, 0, 0),)), TokenEvent(OTHER, (Span(0, 4, 4),)))
    found = {}
    for correlations in ([INTRA, INTER], [INTRA], [INTER]):
        tags = dict.fromkeys(tag_pairs([PAIR, other], correlations), 1.0)
        found[tuple(correlations)] = decode(tags, TEXT, correlations)
    assert found[INTRA, INTER] == [PAIR, other]
    assert len(found[INTRA,]) == len(found[INTER,]) == 4
    assert PAIR in found[INTRA,] and PAIR in found[INTER,]


def test_a_cause_with_no_argument_is_found_through_its_inter_tags():
    pair = PAIR._replace(cause=TokenEvent(OTHER))
    assert decode(dict.fromkeys(tag_pairs([pair]), 1.0), TEXT) == [pair]


def test_the_two_tables_may_tag_different_occurrences_of_a_string():
    first, second = (Span(PRODUCT, n, n) for n, word in enumerate(WORDS) if word == "corn")
    tags = row(CAUSE, PRICE_RISE, INTRA, [first]) | row(EFFECT, OTHER, INTER, [second])
    assert decode(tags, TEXT) == [TokenPair(TokenEvent(PRICE_RISE, (first,)), TokenEvent(OTHER))]
    other_role = row(EFFECT, OTHER, INTER, [second._replace(role=REGION)])
    assert decode(row(CAUSE, PRICE_RISE, INTRA, [first]) | other_role, TEXT) == []


def test_a_pair_stands_when_only_one_sides_arguments_agree():
    tags = {
        tag: p for tag, p in FIGURE_2.items() if (tag.table, tag.correlation) != (EFFECT, INTER)
    } | row(EFFECT, PROFIT_DECLINE, INTER, [span(PRODUCT, "agricultural products")])
    assert decode(tags, TEXT) == [PAIR._replace(cause=TokenEvent(PRICE_RISE))]


@pytest.mark.usefixtures("shared_data")
def test_gold_survives_the_scheme():
    data = load_dataset("ece-ccks")
    read = data.as_read("test", first_segment=False)
    assert 97 <= ece_f1(data.test, build("dualcor", labels=data.labels).round_trip(read)) < 100
