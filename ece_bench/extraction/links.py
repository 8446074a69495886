"""Made-up training texts that deny a causal link, assert one plainly, or assert two.

ECE-CCKS has almost none of these. The grammar words denials and assertions with the same events, so
that only the denial itself tells them apart. All are model-written and model-labelled.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from ece_bench.extraction.grammar import Grammar
from ece_bench.extraction.negatives import CAUSAL_CUE
from ece_bench.schema import Argument, CausalPair, Event, Example, Labels

# Training texts up to this length are reworded and joined.
SHORT_TEXT = 70
_VERB_AND_LAST_CLAUSE = re.compile(
    r"(.{6,}?)(?:从而|进而|直接|将|也)?(导致|使得|造成|致使|带动|推动|引发|引起|促使|拉动)([^，,；;]{4,})"
)
_ARGUMENT_RULES = {"product": "{product}", "region": "{place}", "industry": "{industry}行业"}


def make_links(
    train: Sequence[Example], labels: Labels, count: int, seed: int = 0
) -> list[Example]:
    """Return up to `count` texts, of which about half are denials.

    The grammar is used only if `labels` has all of its event types.
    """
    grammar = Grammar(seed)
    rng = grammar.rng
    short = [e for e in train if len(e.text) <= SHORT_TEXT and len(e.pairs) == 1]
    rng.shuffle(short)
    denials = [text for example in short if (text := _denied(example.text, grammar))]
    made = [Example("", text) for text in denials[: count // 6]]
    made += islice(_same_type_texts(short, grammar), count // 12)
    if set(grammar.rules["effects_of"]) <= set(labels.types):
        made += [_sentence(grammar) for _ in range(count - count // 4)]
    return [replace(e, id=f"link-{n}", text=grammar.punctuate(e.text)) for n, e in enumerate(made)]


def joined(first: Example, joiner: str, second: Example) -> Example:
    """Return one example with both texts and all their pairs."""
    shift = len(first.text) + len(joiner)
    moved = tuple(pair.within(-shift, len(second.text)) for pair in second.pairs)
    return Example(first.id, first.text + joiner + second.text, first.pairs + moved)


def _denied(text: str, grammar: Grammar) -> str | None:
    """Negate the causal verb of a text that has just one, in its last clause."""
    match = _VERB_AND_LAST_CLAUSE.fullmatch(text)
    if not match or CAUSAL_CUE.search(match[1] + match[3]):
        return None
    return match[1] + grammar.expand("not") + match[2] + match[3]


def _same_type_texts(examples: Sequence[Example], grammar: Grammar) -> Iterator[Example]:
    """Join texts two by two where their pairs have the same types and no common argument."""
    waiting: dict[tuple[str, str], list[Example]] = defaultdict(list)
    for example in examples:
        (pair,) = example.pairs
        if not all(event.arguments for event in pair.events):
            continue
        others = waiting[pair.types]
        if others and not pair.argument_strings & others[-1].pairs[0].argument_strings:
            yield joined(others.pop(), grammar.expand("joiner"), example)
        else:
            others.append(example)


def _sentence(grammar: Grammar) -> Example:
    """Draw a denial, an assertion, two assertions, or an assertion beside another clause."""
    rng, types = grammar.rng, _types(grammar)
    kind = rng.choices(["denial", "one", "two", "with denial", "with plain"], [10, 4, 4, 1, 1])[0]
    first = _clause(grammar, "denied" if kind == "denial" else "asserted", types)
    if kind == "two":
        second = _clause(grammar, "asserted", types if rng.random() < 0.8 else _types(grammar))
    elif kind == "with denial":
        second = _clause(grammar, "denied", _types(grammar))
    elif kind == "with plain":
        second = Example("", grammar.expand("short"))
    else:
        return joined(Example("", grammar.choose("||{when}|{when}，|{source}，")), "", first)
    first, second = rng.sample([first, second], 2)
    return joined(first, grammar.expand("joiner"), second)


def _types(grammar: Grammar) -> tuple[str, str]:
    effects_of = grammar.rules["effects_of"]
    cause = grammar.choose(
        grammar.rng.choice([grammar.rules["common_cause"], "|".join(effects_of)])
    )
    return cause, grammar.choose(effects_of[cause])


def _clause(grammar: Grammar, rule: str, types: tuple[str, str]) -> Example:
    text = ""
    arguments: dict[str, list[Argument]] = {"cause": [], "effect": []}
    for part in re.split(r"(\[[a-z ]+\])", grammar.expand(rule)):
        if not part.startswith("["):
            text += part
            continue
        side, is_negated = part.strip("[]").removeprefix("no "), part.startswith("[no ")
        wordings = grammar.rules[types[side == "effect"]].split("|")
        wording = grammar.choose("|".join(w for w in wordings if "~" in w or not is_negated))
        wording = wording.replace("~", grammar.expand("negation" if is_negated else "adverb"))
        for index, piece in enumerate(re.split(r"<(\w+)>", wording)):
            if index % 2:
                role, piece = piece, grammar.choose(_ARGUMENT_RULES[piece])
                arguments[side].append(Argument(role, piece, len(text), len(text) + len(piece)))
            text += piece
    cause, effect = map(Event, types, map(tuple, arguments.values()))
    return Example("", text, (CausalPair(cause, effect),) if rule == "asserted" else ())
