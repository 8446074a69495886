"""Loading the gold examples, and matching predictions to them by id."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Self

from ece_bench.data import load_dataset, read_examples
from ece_bench.data.checks import LabelSpellings
from ece_bench.data.corpora import ece_ccks
from ece_bench.data.dataset import default_main_metric, in_id_order
from ece_bench.data.problems import short_repr
from ece_bench.errors import InputError, unknown_name
from ece_bench.metrics.counts import SCORERS, Pairs
from ece_bench.schema import Example, Labels, MainMetric

DEFAULT_DATASET, DEFAULT_SPLIT = "ece-ccks", "test"


@dataclass(frozen=True)
class Gold:
    """The examples to score against, with what their dataset says about them."""

    # The file or the dataset, as the user named it.
    name: str
    examples: tuple[Example, ...]
    scorers: tuple[str, ...] = ("strict",)
    english: Mapping[str, str] = field(default_factory=dict)
    synthetic: bool = False
    # None for a file.
    split: str | None = None
    main_metric: MainMetric = "ece"

    @classmethod
    def load(
        cls, dataset: str | Path | None, split: str | None, file: str | Path | None, scorer: str
    ) -> Self:
        """Load a gold file, or else a dataset's split, and check that `scorer` applies to it."""
        if scorer not in SCORERS:
            raise unknown_name("scorer", scorer, SCORERS)
        if file is None:
            source = DEFAULT_DATASET if dataset is None else dataset
            gold = cls._from_dataset(source, split or DEFAULT_SPLIT)
        elif dataset is None:
            gold = cls._from_file(file)
        else:
            raise InputError("Give either --dataset or --gold, not both.")
        if scorer not in gold.scorers:
            raise InputError(f"The {scorer} scorer applies to ECE-CCKS only, not to {gold.name}.")
        return gold

    @classmethod
    def _from_dataset(cls, source: str | Path, split: str) -> Self:
        data = load_dataset(source)
        examples, english = data.split(split), data.labels.english
        return cls(
            str(source), examples, data.scorers, english, data.synthetic, split, data.main_metric
        )

    @classmethod
    def _from_file(cls, file: str | Path) -> Self:
        examples = in_id_order(read_examples(file))
        gold = cls(str(file), examples, main_metric=default_main_metric(examples))
        # A file has no metadata, so only its labels can show that it is from the paper's corpus.
        seen, known = Labels.seen_in(examples), ece_ccks.LABELS
        if set(seen.types) <= set(known.types) and set(seen.roles) <= set(known.roles):
            return replace(gold, scorers=ece_ccks.SCORERS, english=known.english)
        return gold


def load_gold(
    dataset: str | Path | None = None,
    split: str | None = None,
    gold_file: str | Path | None = None,
    scorer: str = "strict",
) -> tuple[Example, ...]:
    """Return the examples of `gold_file`, or else of a split: by default, ECE-CCKS's test."""
    return Gold.load(dataset, split, gold_file, scorer).examples


def align(
    gold: Sequence[Example], predictions: Mapping[str, Pairs], file: str | Path | None = None
) -> list[Pairs]:
    """Return the predictions in gold's order. Both must have the same ids and label spellings."""
    place = "" if file is None else f"{file}: "
    ids = {example.id for example in gold}
    missing = [example.id for example in gold if example.id not in predictions]
    unknown = [id for id in predictions if id not in ids]
    errors = []
    if missing:
        errors.append(f"No prediction for {_list_ids(missing)}.")
    if unknown:
        errors.append(f"The gold does not have {_list_ids(unknown)}.")
    if len(missing) == len(gold) and unknown:
        errors.append("No id matches: are these the right dataset and split?")
    elif missing and not unknown:
        errors.append("A text with no pair still needs a record, with an empty list.")
    if errors:
        raise InputError(place + " ".join(errors))
    spellings = LabelSpellings()
    for id, pairs in chain(((e.id, e.pairs) for e in gold), predictions.items()):
        for message in spellings.conflicts(pairs):
            raise InputError(f"{place}In id {short_repr(id)}, {message}")
    return [predictions[example.id] for example in gold]


def _list_ids(ids: list[str]) -> str:
    more = f" and {len(ids) - 5:,} more" if len(ids) > 5 else ""
    return f"the id{'s' * (len(ids) > 1)} {', '.join(map(short_repr, ids[:5]))}{more}"
