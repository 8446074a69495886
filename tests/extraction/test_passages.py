import pytest
from hypothesis import given
from hypothesis import strategies as st

from ece_bench.extraction.passages import MAX_CHARACTERS, passages


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" 铜涨了3.5%。他说：“好！”\r\n铝跌了", ["铜涨了3.5%。", "他说：“好！”", "铝跌了"]),
        ("铜矿减产。受此影响，铜涨价。", ["铜矿减产。", "铜矿减产。受此影响，铜涨价。"]),
        ("铜涨价。主要原因是减产", ["铜涨价。", "铜涨价。主要原因是减产"]),
        ("铜矿减产###因此涨价\r\n\r\n因此停工", ["铜矿减产", "因此涨价", "因此停工"]),
        ("铜矿减产。\n\n因此涨价", ["铜矿减产。", "因此涨价"]),
        ("铜矿减产，\r\n铜涨价", ["铜矿减产，\r\n铜涨价"]),
        (
            "Mr. Li left the U.S. Army\nin May. He won.",
            ["Mr. Li left the U.S. Army\nin May.", "He won."],
        ),
        (
            "It rained. As a result, it flooded.",
            ["It rained.", "It rained. As a result, it flooded."],
        ),
        ("1、铜减产；\n2、铝涨价；\n ●锌持平", ["1、铜减产；", "2、铝涨价；", "●锌持平"]),
        (" \n###", []),
    ],
)
def test_sentences(text, expected):
    assert [text[start:end] for start, end in passages(text, "zh")] == expected


PIECES = ["铜" * 130, "铝", "，", "。", "\n", "\r\n", " ", "###", "因此", "A. B", "📈", "so "]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join), st.sampled_from(["zh", "en"]))
def test_every_character_is_read_in_passages_of_bounded_size(text, language):
    spans = list(passages(text, language))
    read = {index for start, end in spans for index in range(start, end)}
    assert all(index in read or c.isspace() or c == "#" for index, c in enumerate(text))
    assert all(0 < end - start <= MAX_CHARACTERS[language] for start, end in spans)
    assert sum(end - start for start, end in spans) <= 5 * len(text)
