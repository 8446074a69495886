"""Choosing the gold, and joining predictions to it."""

from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path

from ece_bench.data import load_dataset, read_examples
from ece_bench.data.checks import LabelSpellings
from ece_bench.data.corpora import ece_ccks
from ece_bench.data.dataset import in_id_order
from ece_bench.data.problems import short_repr
from ece_bench.errors import InputError, unknown_name
from ece_bench.metrics.counts import SCORERS, Pairs
from ece_bench.schema import Example, Labels


def load_gold(
    dataset: str | Path | None = None,
    split: str | None = None,
    gold_file: str | Path | None = None,
    scorer: str = "strict",
) -> tuple[Example, ...]:
    """The examples of `gold_file`, or else of a dataset's split: by default ECE-CCKS's test."""
    if scorer not in SCORERS:
        raise unknown_name("scorer", scorer, SCORERS)
    if gold_file is None:
        loaded = load_dataset("ece-ccks" if dataset is None else dataset)
        gold, name, applies = loaded.split(split or "test"), loaded.name, scorer in loaded.scorers
    elif dataset is None:
        gold, name = in_id_order(read_examples(gold_file)), str(gold_file)
        applies = scorer == "strict" or _has_ccks_labels(gold)
    else:
        raise InputError("Give either --dataset or --gold, not both.")
    if not applies:
        raise InputError(f"The {scorer} scorer applies to ECE-CCKS only, not to {name}.")
    return gold


def _has_ccks_labels(gold: Sequence[Example]) -> bool:
    seen, known = Labels.seen_in(gold), ece_ccks.LABELS
    return set(seen.types) <= set(known.types) and set(seen.roles) <= set(known.roles)


def align(
    gold: Sequence[Example], predictions: Mapping[str, Pairs], file: str | Path | None = None
) -> list[Pairs]:
    """The predictions in gold's order. Both must have just the same ids, and spell labels alike."""
    place = "" if file is None else f"{file}: "
    ids = {example.id for example in gold}
    missing = [example.id for example in gold if example.id not in predictions]
    unknown = [id for id in predictions if id not in ids]
    faults = []
    if missing:
        faults.append(f"No prediction for {_some(missing)}.")
    if unknown:
        faults.append(f"The gold does not have {_some(unknown)}.")
    if len(missing) == len(gold) and unknown:
        faults.append("No id matches: are these the right dataset and split?")
    elif missing and not unknown:
        faults.append("A text with no pair still needs a record, with an empty list.")
    if faults:
        raise InputError(place + " ".join(faults))
    spellings = LabelSpellings()
    for id, pairs in chain(((e.id, e.pairs) for e in gold), predictions.items()):
        for message in spellings.conflicts(pairs):
            raise InputError(f"{place}In id {short_repr(id)}, {message}")
    return [predictions[example.id] for example in gold]


def _some(ids: list[str]) -> str:
    more = f" and {len(ids) - 5:,} more" if len(ids) > 5 else ""
    return f"the id{'s' * (len(ids) > 1)} {', '.join(map(short_repr, ids[:5]))}{more}"
