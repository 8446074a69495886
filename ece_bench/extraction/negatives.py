"""Training texts with no pair. Every ECE-CCKS text has one, so a model would always invent one."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import yaml

from ece_bench.schema import Example

STATEMENTS = Path(__file__).with_name("statements")
# The share of positives and negatives alike that end in a full stop; the corpus has almost none.
FULL_STOP_SHARE = 0.15
# About the share of the corpus's texts whose commas are ASCII.
ASCII_COMMA_SHARE = 0.16

_CLAUSE = re.compile(r"(?:[^，,；;。]|(?<=\d),(?=\d))+")
_CAUSAL_CUE = re.compile(
    "[因致使受令让促随故系拖]|由于|由此|所以|从而|进而|于是|造成|影响|引[起发]|[带推拉驱]动|推[高升涨]|[拉压抬][低高升缩]"
    "|得益|源于|缘于|在于|来自|带来|刺激|支撑|提振|抑制|压制|打压|挤压|冲击|利[好空多于]|加[剧之上]|叠加|传导|助"
    "|导|作用|贡献|侵蚀|[景况力]下|之下|而"
)


def with_negatives(train: Sequence[Example], count: int = 1500, seed: int = 0) -> list[Example]:
    """`train` and its negatives, a full stop being as likely after one as after the other."""
    chance = random.Random(seed)
    return [
        replace(example, text=example.text + "。") if chance.random() < FULL_STOP_SHARE else example
        for example in (*train, *make_negatives(train, count, seed))
    ]


def make_negatives(train: Sequence[Example], count: int = 1500, seed: int = 0) -> list[Example]:
    """Up to two fifths are clauses of `train`; the rest come from the model-written grammar."""
    chance = random.Random(seed)
    clauses = sorted({clause for example in train for clause in plain_clauses(example)})
    texts = dict.fromkeys(chance.sample(clauses, min(len(clauses), count * 2 // 5)))
    held_out = {text.rstrip("。！？") for group in held_out_statements().values() for text in group}
    statements = _statements(chance)
    while len(texts) < count:
        if (statement := next(statements)) not in held_out:
            texts[statement] = None
    return [Example(f"negative-{number}", text) for number, text in enumerate(texts)]


def plain_clauses(example: Example) -> Iterator[str]:
    """Runs of up to three clauses that have no causal cue and cannot hold a gold pair.

    A lone clause may name one side of a pair. Longer runs name no argument at all, as two facts
    side by side can be causal without a cue.
    """
    text = example.text.partition("###")[0]
    spans = [match.span() for match in _CLAUSE.finditer(text)]
    events = [event for pair in example.pairs for event in pair.events]
    for first, (start, _) in enumerate(spans):
        for more, (_, end) in enumerate(spans[first : first + 3]):
            run = text[start:end].strip()
            named = {e for e in events if any(argument.text in run for argument in e.arguments)}
            may_hold_pair = any(
                all(event in named or not event.arguments for event in pair.events)
                for pair in example.pairs
            )
            is_plain = not (may_hold_pair or (more and named) or _CAUSAL_CUE.search(run))
            # Short clauses are mostly headings, and unlike any statement.
            if is_plain and 10 <= len(run) <= 120:
                yield run


def held_out_statements() -> dict[str, list[str]]:
    """Model-written, model-labelled plain statements, by topic. For measuring, never training."""
    return {
        topic: (STATEMENTS / f"held-out-{topic}.txt").read_text(encoding="utf-8").splitlines()
        for topic in ("financial", "general")
    }


def _statements(chance: random.Random) -> Iterator[str]:
    grammar = yaml.safe_load((STATEMENTS / "grammar.yaml").read_bytes())

    def expand(name: str) -> str:
        pattern = chance.choice(grammar[name].split("|")).strip()
        return re.sub(r"\{(\w+)\}", lambda match: expand(match[1]), pattern)

    while True:
        statement = expand("statement")
        yield statement.replace("，", ",") if chance.random() < ASCII_COMMA_SHARE else statement
