import pytest

from dualcor.decoding import decode
from dualcor.tagging import INTER, INTRA, Tag, tag_pairs
from ece_bench.data import load_dataset
from ece_bench.nn import Span, TokenEvent, TokenPair
from ece_bench.nn.spans import END, START
from ece_bench.schema import CAUSE, EFFECT
from tests.neural import build, ece_f1

WORDS = (  # noqa: SIM905
    "Prices of agricultural products rose , but the nationwide soaring prices of corn seeds "
    "decreased the profit in corn planting across the country"
).split()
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
    assert decode(FIGURE_2 | unconfirmed) == [PAIR]


def test_without_inter_tags_every_cause_meets_every_effect():
    other = TokenPair(TokenEvent(OTHER, (Span(0, 0, 0),)), TokenEvent(OTHER, (Span(0, 4, 4),)))
    found = {}
    for correlations in ([INTRA, INTER], [INTRA], [INTER]):
        tags = dict.fromkeys(tag_pairs([PAIR, other], correlations), 1.0)
        found[tuple(correlations)] = decode(tags, correlations)
    assert found[INTRA, INTER] == [PAIR, other]
    assert len(found[INTRA,]) == len(found[INTER,]) == 4
    assert PAIR in found[INTRA,] and PAIR in found[INTER,]


def test_a_cause_with_no_argument_is_found_through_its_inter_tags():
    pair = PAIR._replace(cause=TokenEvent(OTHER))
    assert decode(dict.fromkeys(tag_pairs([pair]), 1.0)) == [pair]


@pytest.mark.usefixtures("shared_data")
def test_gold_survives_the_scheme():
    data = load_dataset("ece-ccks")
    read = data.as_read("test", first_segment=False)
    assert 97 <= ece_f1(data.test, build("dualcor", labels=data.labels).round_trip(read)) < 100
