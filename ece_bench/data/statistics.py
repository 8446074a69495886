"""The statistics that `ece-bench data` prints."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import fmean, median
from typing import Any

from ece_bench.data.dataset import (
    SPLITS,
    Dataset,
    first_segment_of,
    shares_segment_with_train,
    text_key,
)
from ece_bench.schema import Argument, Event, Example, Labels


def describe(dataset: Dataset) -> dict[str, Any]:
    """Return sizes, lengths, overlap and label counts for each split, ready for JSON."""
    seen_in_train = Labels.seen_in(dataset.train)
    seen = Labels.seen_in(dataset.train + dataset.dev + dataset.test)
    events = {split: _events(dataset.split(split)) for split in SPLITS}
    return {
        "name": dataset.name,
        "language": dataset.language,
        "foreign_script": dataset.foreign_script,
        "token_unit": dataset.token_unit,
        "synthetic": dataset.synthetic,
        "checksum": dataset.checksum,
        "max_characters": dataset.max_characters,
        "main_metric": dataset.main_metric,
        "repeated_sentences": _repeated_sentences(dataset),
        "splits": {split: _describe_split(dataset, split) for split in SPLITS},
        "types": _by_label({s: Counter(e.type for e in events[s]) for s in SPLITS}),
        "roles": _by_label({s: Counter(a.role for a in _arguments(events[s])) for s in SPLITS}),
        "english": dict(dataset.labels.english),
        "not_in_train": {
            "types": sorted(set(seen.types) - set(seen_in_train.types)),
            "roles": sorted(set(seen.roles) - set(seen_in_train.roles)),
        },
    }


def _describe_split(dataset: Dataset, split: str) -> dict[str, Any]:
    examples = dataset.split(split)
    events, lengths = _events(examples), [len(example.text) for example in examples] or [0]
    arguments = _arguments(events)

    def arguments_lost(first_segment: bool) -> int:
        kept = _arguments(_events(dataset.as_read(split, first_segment=first_segment)))
        return sum(a.start is None for a in kept) - sum(a.start is None for a in arguments)

    figures: dict[str, Any] = {
        "texts": len(examples),
        "pairs": len(events) // 2,
        "arguments": len(arguments),
        "texts_without_pair": sum(not example.pairs for example in examples),
        "texts_with_several_pairs": sum(len(example.pairs) > 1 for example in examples),
        "events_without_argument": sum(not event.arguments for event in events),
        "mean_characters": round(fmean(lengths), 1),
        "median_characters": round(median(lengths)),
        "most_characters": max(lengths),
        "texts_truncated": sum(length > (dataset.max_characters or length) for length in lengths),
        "arguments_lost_to_truncation": arguments_lost(first_segment=False),
    }
    if dataset.segment_separator:
        figures["arguments_lost_with_first_segment"] = arguments_lost(first_segment=True)
    for other in SPLITS[: SPLITS.index(split)]:
        texts = {text_key(example.text) for example in dataset.split(other)}
        figures[f"texts_also_in_{other}"] = sum(text_key(e.text) in texts for e in examples)
    if dataset.segment_separator and split != "train":
        figures["texts_sharing_a_segment_with_train"] = sum(
            shares_segment_with_train(dataset, split)
        )
    return figures


def _repeated_sentences(dataset: Dataset) -> dict[str, int]:
    """Count the sentences that are, or open, several records, and those whose labels differ."""
    labels, separator = defaultdict(list), dataset.segment_separator
    for split in SPLITS:
        for example in dataset.split(split):
            pairs = frozenset((pair.types, pair.argument_strings) for pair in example.pairs)
            sentence = first_segment_of(example.text, separator)
            labels[sentence].append((split, pairs))
    repeated = [records for records in labels.values() if len(records) > 1]
    differing = [records for records in repeated if len({pairs for _, pairs in records}) > 1]
    return {
        "sentences": len(repeated),
        "records": sum(map(len, repeated)),
        "labelled_differently": len(differing),
        "test_texts_labelled_differently": sum(s == "test" for r in differing for s, _ in r),
    }


def _events(examples: Iterable[Example]) -> list[Event]:
    return [event for example in examples for pair in example.pairs for event in pair.events]


def _arguments(events: list[Event]) -> list[Argument]:
    return [argument for event in events for argument in event.arguments]


def _by_label(counts: dict[str, Counter[str]]) -> dict[str, dict[str, int]]:
    """Regroup counts as label -> split -> count, with the most frequent label first."""
    total: Counter[str] = sum(counts.values(), Counter())
    return {
        label: {split: counts[split][label] for split in counts}
        for label in sorted(total, key=lambda label: (-total[label], label))
    }
