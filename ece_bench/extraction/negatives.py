"""Negative examples: training texts with no pair.

Every ECE-CCKS text has a pair, so a model trained on that corpus alone finds one in any text.
"""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ece_bench.extraction.grammar import Grammar
from ece_bench.extraction.held_out import held_out_statements
from ece_bench.schema import Example

# The share of texts, positive or negative, that get a full stop. The corpus has almost none.
FULL_STOP_SHARE = 0.15

_CLAUSE = re.compile(r"(?:[^，,；;。]|(?<=\d),(?=\d))+")
CAUSAL_CUE = re.compile(
    "[因致使受令让促随故系拖]|由于|由此|所以|从而|进而|于是|造成|影响|引[起发]|[带推拉驱]动|推[高升涨]|[拉压抬][低高升缩]"
    "|得益|源于|缘于|在于|来自|带来|刺激|支撑|提振|抑制|压制|打压|挤压|冲击|利[好空多于]|加[剧之上]|叠加|传导|助"
    "|导|作用|贡献|侵蚀|[景况力]下|之下|而"
)


def with_negatives(train: Sequence[Example], count: int = 1500, seed: int = 0) -> list[Example]:
    """Return `train` plus negatives, with full stops added to both at the same rate."""
    rng = random.Random(seed)
    return [
        replace(example, text=example.text + "。") if rng.random() < FULL_STOP_SHARE else example
        for example in (*train, *make_negatives(train, count, seed))
    ]


def make_negatives(train: Sequence[Example], count: int = 1500, seed: int = 0) -> list[Example]:
    """Make negatives: up to 40% from clauses of `train`, the rest from a model-written grammar."""
    grammar = Grammar(seed)
    clauses = sorted({clause for example in train for clause in plain_clauses(example)})
    texts = dict.fromkeys(grammar.rng.sample(clauses, min(len(clauses), count * 2 // 5)))
    held_out = {text.rstrip("。！？") for group in held_out_statements().values() for text in group}
    while len(texts) < count:
        if (statement := grammar.punctuate(grammar.expand("statement"))) not in held_out:
            texts[statement] = None
    return [Example(f"negative-{number}", text) for number, text in enumerate(texts)]


def plain_clauses(example: Example) -> Iterator[str]:
    """Yield runs of up to three clauses that have no causal cue and cannot contain a gold pair.

    A single clause may mention one side of a pair. A longer run may mention no argument at all,
    because two adjacent facts can be causal without a cue.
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
            is_plain = not (may_hold_pair or (more and named) or CAUSAL_CUE.search(run))
            # Short clauses are mostly headings, and unlike any statement.
            if is_plain and 10 <= len(run) <= 120:
                yield run
