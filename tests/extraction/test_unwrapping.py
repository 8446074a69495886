import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ece_bench.extraction import Extractor
from ece_bench.extraction.unwrapping import Unwrapped
from tests.toy import LABELS, Rule

LONG = "巴西矿难发生以后全球铁矿石的供应明显减少而且港口库存也在持续下降之中"


@pytest.mark.parametrize(
    ("given_text", "language", "joined"),
    [
        ("矿难导致铁矿\n石减产", "zh", "矿难导致铁矿石减产"),
        ("矿难，导致P \r\n  VC减产", "zh", "矿难，导致PVC减产"),
        ("Frost in\r\nBrazil cut output", "en", "Frost in Brazil cut output"),
        ("矿难导致\n钢价上涨", "zh", "矿难导致钢价上涨"),
        ("矿难发生，铁矿石\n供应减少导致钢价上涨", "zh", "矿难发生，铁矿石供应减少导致钢价上涨"),
        ("价格上涨\n5.2%", "zh", "价格上涨5.2%"),
    ],
)
def test_a_wrapped_line_is_joined_to_the_next(given_text, language, joined):
    assert Unwrapped(given_text, language).text == joined


@pytest.mark.parametrize(
    "text",
    [
        "铜涨价。\n铝跌价",
        "铜涨价\n\n铝跌价\n",
        f"市场快讯\n{LONG}",
        "1、铜涨价\n2、铝跌价\n- 锌持平",
        "铜矿大幅减产\n电缆价格上涨",
        "铜价上涨\n铝价下跌\n锌价持平",
        "矿难导致铁矿石减产\n大豆价格上涨",
        "智利矿工罢工，铜矿减产\n需求旺盛，电缆企业订单明显增加\n天气转凉，煤价回升\n油价持平",
        f"二、猪肉价格上涨的原因\n{LONG}",
        "●巴西矿难，铁矿减产\n●国内需求，明显回升",
        "铜价上涨\t120\n2023年猪价下跌\t35\nPVC需求下降",
        "Rising unemployment\nFalling house prices",
        "Frost hits Brazil\nCoffee prices rise",
    ],
)
def test_a_break_that_was_meant_stays(text):
    assert Unwrapped(text, "zh").text == text


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_a_footer_past_the_margin_changes_nothing_above_it(gap):
    prose, footer = f"{LONG}，{LONG}，{LONG}。", "请务必阅读正文之后的免责条款部分" * 2
    wrapped = "\n".join(re.findall(".{1,24}", prose))
    assert Unwrapped(wrapped + gap + footer, "zh").text == prose + gap + footer


@given(st.integers(1, 25), st.sampled_from(["\n", "\r\n", " \n  "]))
def test_wrapping_changes_no_pair_and_offsets_are_into_the_text_as_given(width, newline):
    extractor = Extractor(Rule(None, None), LABELS, "zh")
    text = "市场平稳，铜矿减产，导致电缆涨价；天气转凉，铝土减产导致门窗涨价"
    wrapped = newline.join(re.findall(f".{{1,{width}}}", text))
    pairs = extractor.extract(wrapped)
    assert [p.argument_strings for p in pairs] == [
        p.argument_strings for p in extractor.extract(text)
    ]
    arguments = [a for pair in pairs for event in pair.events for a in event.arguments]
    assert len(arguments) == 4
    assert all(
        wrapped[a.start : a.end].split(newline) in ([a.text], list(a.text)) for a in arguments
    )
