"""Loading the gold examples, and matching predictions to them by id."""

import logging
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Self

from ece_bench.data import load_dataset, read_examples
from ece_bench.data.checks import labels_of, misspellings
from ece_bench.data.corpora import ece_ccks
from ece_bench.data.dataset import default_main_metric, in_id_order
from ece_bench.data.folders import split_files
from ece_bench.data.problems import short_repr
from ece_bench.data.reading import Predictions
from ece_bench.errors import InputError, unknown_name
from ece_bench.helpers.escaping import printable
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
        if file is not None and dataset is not None:
            raise InputError("Give either --dataset or --gold, not both.")
        if file is None:
            source = DEFAULT_DATASET if dataset is None else dataset
            gold = cls._from_dataset(source, split or DEFAULT_SPLIT)
        elif split_files(Path(file)):
            gold = cls._from_dataset(Path(file), split or DEFAULT_SPLIT)
        else:
            gold = cls._from_file(file)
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
    refuse_split_of_file(split, gold_file)
    return Gold.load(dataset, split, gold_file, scorer).examples


def refuse_split_of_file(split: str | None, gold_file: str | Path | None) -> None:
    """Raise if a split is named beside a gold file, which has none."""
    if split and gold_file is not None and not split_files(Path(gold_file)):
        raise InputError(
            f"--split does not apply to --gold {gold_file}, which is scored whole. "
            "Leave it out, or give --dataset to score one split."
        )


def align(
    gold: Sequence[Example], predictions: Mapping[str, Pairs], file: str | Path | None = None
) -> list[Pairs]:
    """Return the predictions in gold's order. Their ids, texts and label spellings must agree."""
    place = "" if file is None else f"{file}: "
    ids = {example.id for example in gold}
    # Gold may have one text under several ids.
    apart = predictions.by_row_id if isinstance(predictions, Predictions) else None
    if apart and apart.keys() == ids:
        predictions = apart
    texts = predictions.texts if isinstance(predictions, Predictions) else {}
    if isinstance(predictions, Predictions) and not predictions.has_ids:
        predictions, texts = _matched_by_text(gold, predictions, place), {}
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
    _check_texts(gold, texts, place)
    _check_labels(gold, predictions, place)
    return [predictions[example.id] for example in gold]


def _matched_by_text(
    gold: Sequence[Example], predictions: Predictions, place: str
) -> dict[str, Pairs]:
    """Give the predictions of a file without ids those of the gold texts."""
    by_text = {text.strip(): predictions[id] for id, text in predictions.texts.items()}
    known = {example.text.strip() for example in gold}
    for text in (text for text in by_text if text not in known):
        raise InputError(f"{place}The gold does not have the text {short_repr(text)}.")
    return {e.id: by_text[e.text.strip()] for e in gold if e.text.strip() in by_text}


def _check_texts(gold: Sequence[Example], texts: Mapping[str, str], place: str) -> None:
    """Refuse predictions for other texts. A model may have cut, respaced or lower-cased one."""

    def plain(text: str) -> str:
        return "".join(unicodedata.normalize("NFKC", text).casefold().split())

    differing = [
        example
        for example in gold
        if (text := texts.get(example.id, example.text)) != example.text
        and not plain(example.text).startswith(plain(text))
    ]
    if differing:
        first = differing[0]
        raise InputError(
            f"{place}The text differs from gold's for {_list_ids([e.id for e in differing])}: "
            f"{short_repr(texts[first.id])} is {short_repr(first.text)} there. "
            "Are these the right dataset and split?"
        )


def _check_labels(gold: Sequence[Example], predictions: Mapping[str, Pairs], place: str) -> None:
    """Refuse a second spelling of a label. Name roles that gold lacks, and types if it has none."""
    known = dict.fromkeys(labels_of(pair for example in gold for pair in example.pairs))
    seen = dict.fromkeys(labels_of(pair for pairs in predictions.values() for pair in pairs))
    for label, message in misspellings(known | seen).items():
        holders = chain(((e.id, e.pairs) for e in gold), predictions.items())
        id = next(id for id, pairs in holders if label in labels_of(pairs))
        raise InputError(f"{place}In id {short_repr(id)}, {message}")
    for kind in ("type", "role"):
        in_gold, predicted = ({name for k, name in labels if k == kind} for labels in (known, seen))
        unknown = predicted - in_gold
        if in_gold and unknown and (kind == "role" or unknown == predicted):
            names, others = (short_repr(sorted(some))[1:-1] for some in (unknown, in_gold))
            message = (
                f"Warning: {place}the gold never uses the {kind} {names}, so all such "
                f"predictions are wrong. It has {others}."
            )
            logging.getLogger(__name__).warning("%s", printable(message))


def _list_ids(ids: list[str]) -> str:
    more = f" and {len(ids) - 5:,} more" if len(ids) > 5 else ""
    return f"the id{'s' * (len(ids) > 1)} {', '.join(map(short_repr, ids[:5]))}{more}"
