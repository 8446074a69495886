import pytest

from ece_bench.extraction.evidence import with_trigger_word
from ece_bench.schema import Argument, Event


@pytest.mark.parametrize(
    ("text", "token", "word"),
    [("📈\ud800铜矿减产", "产", "减产"), ("heavy rainfall caused floods", "fall", "rainfall")],
)
def test_a_trigger_token_becomes_its_word(text, token, word):
    def event(string):
        start = text.index(string)
        return Event("a", trigger=Argument("trigger", string, start, start + len(string)))

    assert with_trigger_word(event(token), text) == event(word)
