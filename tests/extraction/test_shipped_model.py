"""The default model, on sentences that are not among those it was trained on."""

import subprocess
import sys

import pytest

from ece_bench.errors import InputError
from ece_bench.extraction import DEFAULT_MODEL, Extractor
from ece_bench.extraction.held_out import held_out

README_SENTENCE = "巴西矿难导致铁矿石供应减少，钢材价格上涨"


@pytest.fixture(scope="module")
def extractor():
    try:
        return Extractor.load()
    except InputError as error:
        if "With no network" not in str(error):
            raise
        pytest.skip("needs BERT, which could not be downloaded")


def products(pair):
    return [[a.text for a in event.arguments if a.role == "product"] for event in pair.events]


@pytest.mark.usefixtures("extractor")
def test_the_command_prints_its_answer_and_nothing_else():
    command = [sys.executable, "-m", "ece_bench", "predict", "--text", README_SENTENCE]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert "Pair 1" in result.stdout
    assert result.stderr == ""


def test_it_is_at_most_ten_megabytes():
    assert sum(file.stat().st_size for file in DEFAULT_MODEL.iterdir()) <= 10_000_000


@pytest.mark.parametrize(
    "text",
    [
        README_SENTENCE,
        f"今天天气晴朗，{README_SENTENCE}",
        README_SENTENCE.replace("矿石", "矿\n石"),
    ],
)
def test_a_plain_link_is_confident_and_has_evidence(extractor, text):
    best = extractor.extract(text)[0]
    assert best.types == ("供给减少", "市场价格提升")
    assert products(best) == [["铁矿石"], ["钢材"]]
    assert best.score > 0.6
    cause, effect = (event.trigger for event in best.events)
    assert cause.text in "供应减少"
    assert effect.text in "钢材价格上涨"
    assert text[cause.start : cause.end] == cause.text


def test_two_links_in_one_sentence_are_two_pairs(extractor):
    pairs = extractor.extract("铁矿石供应减少导致钢材价格上涨；大豆供应减少导致豆油价格上涨")
    assert sorted(map(products, pairs)) == [[["大豆"], ["豆油"]], [["铁矿石"], ["钢材"]]]


def test_denials_get_no_pair_but_other_negations_keep_theirs(extractor):
    denials, causal = (
        [bool(result.pairs) for result in extractor.stream(held_out(name))]
        for name in ("denials.txt", "causal-with-negation.txt")
    )
    assert sum(denials) <= 0.1 * len(denials)
    assert sum(causal) >= 0.8 * len(causal)
