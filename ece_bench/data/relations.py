"""Choosing the causal links by their relation labels, and counting all that is left out."""

import difflib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from ece_bench.data.formats.link_labels import denies
from ece_bench.data.formats.links import DENIED
from ece_bench.data.options import read_options
from ece_bench.data.problems import SourceRecord, short_repr
from ece_bench.errors import InputError

NOT_CHOSEN = "links with a label that --relations does not name"
MAX_LISTED = 20


def keep_causal_links(records: Sequence[SourceRecord]) -> None:
    """Remove the pairs whose label is not causal. A lone label is, unless it denies the link."""
    labels = Counter(label for r in records for labels in r.relations for label in labels)
    if not labels:
        return
    chosen = _causal_labels(labels, next(r.file for r in records if r.relations))
    for record in (record for record in records if record.relations):
        pairs, left_out = [], list(record.left_out)
        for pair, names in zip(record.pairs, record.relations, strict=True):
            others = [name for name in names if name not in chosen]
            if others and len(others) == len(names):
                left_out.append((NOT_CHOSEN, others[0]))
            elif denial := next(filter(denies, others), None):
                left_out.append((DENIED, denial))
            else:
                pairs.append(pair)
        record.pairs, record.left_out, record.relations = tuple(pairs), tuple(left_out), ()


def _causal_labels(labels: Counter[str], file: str) -> set[str]:
    chosen = set(read_options().relations)
    found = f"{file}: the links are labelled {_listed(labels)}."
    if not chosen:
        if len(labels) > 1 or denies(*labels):
            raise InputError(f"{found} Name the causal labels with --relations A,B.")
        return set(labels)
    # A file may lack one of the labels of its project, but a near miss is a typing error.
    others = [label.casefold() for label in labels if label not in chosen]
    for name in sorted(chosen - labels.keys()):
        if chosen.isdisjoint(labels) or difflib.get_close_matches(name.casefold(), others, 1, 0.8):
            raise InputError(f"{found} None has the label {name!r} that --relations names.")
    return chosen


def left_out_notes(path: str | Path, records: Sequence[SourceRecord]) -> Iterator[str]:
    """Yield a count for each reason that something in a file made no pair."""
    by_reason: dict[str, Counter[str]] = defaultdict(Counter)
    for record in records:
        for reason, label in record.left_out:
            by_reason[reason][label] += 1
    for reason, labels in by_reason.items():
        detail = f" Their labels: {_listed(labels)}." if any(labels) else ""
        yield f"{path}: left out {reason}: {labels.total():,}.{detail}"


def _listed(labels: Counter[str]) -> str:
    items = [f"{short_repr(label)} ({count:,})" for label, count in labels.most_common(MAX_LISTED)]
    more = f" and {len(labels) - MAX_LISTED:,} more" if len(labels) > MAX_LISTED else ""
    return ", ".join(items) + more
