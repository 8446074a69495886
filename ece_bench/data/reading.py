"""Reading files of examples, predictions or unlabelled texts, in any format."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ece_bench.data import checks
from ece_bench.data.files import Source, source_name
from ece_bench.data.formats import parse_text, read_entries, read_records
from ece_bench.data.formats.fields import as_object, parse_id
from ece_bench.data.language import first_occurrence
from ece_bench.data.problems import (
    Problem,
    RecordError,
    SourceRecord,
    log_findings,
    raise_first_error,
    short_repr,
)
from ece_bench.data.relations import keep_causal_links, left_out_notes
from ece_bench.errors import InputError
from ece_bench.schema import CausalPair, Example, Text


class Predictions(dict[str, tuple[CausalPair, ...]]):
    """A file's pairs by id.

    Attributes:
        texts: The text of each record that gives one.
        has_ids: False if the file has no ids, so that its texts were numbered.
        by_row_id: The same predictions, but with rows kept apart if their ids differ.
    """

    texts: dict[str, str]
    has_ids: bool
    by_row_id: "Predictions | None" = None


@contextmanager
def gc_paused() -> Iterator[None]:
    """Pause garbage collection, which doubles the time to read a big file and finds no cycle."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@gc_paused()
def read_labelled(
    paths: Sequence[str | Path],
    find: checks.Finder = first_occurrence,
    *,
    for_scoring: bool = False,
) -> tuple[list[list[SourceRecord]], list[str]]:
    """Return each file's checked records, faulty ones included, and notes on what was left out.

    With `for_scoring`, an argument that cannot be placed in its text is only a warning.
    """
    files, notes = _read_causal(paths)
    everything = [record for records in files for record in records]
    checks.check_spellings(everything)
    for record in everything:
        if record.text is not None:
            checks.locate_arguments(record, find, fatal=not for_scoring)
        elif not record.problems:
            record.report("the record has no 'text'; only predictions may leave it out.")
    files = [_with_ids(records) for records in files]
    for records in files:
        checks.check_contents(records)
    return files, notes


def problems_in(records: Sequence[SourceRecord]) -> list[Problem]:
    """Return the problems of all `records`, by file and line."""
    problems = (problem for record in records for problem in record.problems)
    return sorted(problems, key=lambda problem: (problem.file, problem.line or 0))


@gc_paused()
def read_examples(path: str | Path, find: checks.Finder = first_occurrence) -> list[Example]:
    """Read a gold file, in file order. Wrong offsets are dropped, since scoring ignores them."""
    (records,), notes = read_labelled([path], find, for_scoring=True)
    problems = problems_in(records)
    raise_first_error(problems)
    examples = [record.example for record in records]
    log_findings(notes, [*checks.without_pairs(examples, path, "the file"), *problems])
    return examples


@gc_paused()
def read_predictions(path: str | Path) -> Predictions:
    """Read a prediction file as a map from id to pairs, with order and offsets as given."""
    (records,), notes = _read_causal([path])
    ids = {record.id for record in records}
    joined = _with_ids(records)
    raise_first_error(problems_in(joined))
    log_findings(notes, [])
    predictions = _predictions(joined, has_ids=any(ids))
    if all(ids) and len(ids) > len(joined):
        predictions.by_row_id = _predictions(records, has_ids=True)
    return predictions


def _predictions(records: Sequence[SourceRecord], *, has_ids: bool) -> Predictions:
    predictions = Predictions()
    for record in records:
        predictions[str(record.id)] = predictions.get(str(record.id), ()) + record.pairs
    predictions.texts = {str(record.id): record.text for record in records if record.text}
    predictions.has_ids = has_ids
    return predictions


def stream_texts(path: Source) -> Iterator[Text]:
    """Yield each line of plain text, or each record's or row's text. Missing ids count from 1."""
    count = 0
    labelled_texts: set[str] = set()
    for line, unit, value in read_entries(path, need_pairs=False):
        try:
            record = as_object(value, "a record")
            id, text = parse_id(record), parse_text(record)
            if text is None:
                raise RecordError(f"the record has no 'text', only {short_repr(list(record))}.")
        except RecordError as error:
            raise InputError(f"{source_name(path)}, {unit} {line}: {error}") from None
        if "cause" in record and "effect" in record:  # Rows with one text are one record.
            if not text.strip() or text.strip() in labelled_texts:
                continue
            labelled_texts.add(text.strip())
        count += 1
        yield Text(id or str(count), text)
    if not count:
        raise InputError(f"{source_name(path)}: there is no text to read.")


def _read_causal(paths: Sequence[str | Path]) -> tuple[list[list[SourceRecord]], list[str]]:
    """Read the labelled records of each file, with only their causal links as pairs."""
    files = [read_records(path) for path in paths]
    keep_causal_links([record for records in files for record in records])
    notes = [note for named in zip(paths, files, strict=True) for note in left_out_notes(*named)]
    files = [[record for record in records if record.is_labelled] for records in files]
    for path, records in zip(paths, files, strict=True):
        if not records:
            raise InputError(f"{path}: no text in it has been labelled.")
    return files, notes


def _with_ids(records: list[SourceRecord]) -> list[SourceRecord]:
    """Join the rows that share a text, number those without an id, and report repeated ids."""
    groups: dict[object, list[SourceRecord]] = {}
    for index, record in enumerate(records):
        key = (record.text or record.id) if record.is_row else None
        groups.setdefault(key or index, []).append(record)
    joined = [group[0] if len(group) == 1 else _joined(group) for group in groups.values()]
    has_ids = any(record.id for record in joined)
    earliest: dict[str, SourceRecord] = {}
    for number, record in enumerate(joined, 1):
        if record.id and (first := earliest.setdefault(record.id, record)) is not record:
            place = replace(first, id=None).place
            record.report(f"the id {short_repr(record.id)} is repeated from {place}.")
        elif not record.id:
            record.id = f"no-id-{number}" if has_ids else str(number)
    return joined


def _joined(rows: list[SourceRecord]) -> SourceRecord:
    return replace(
        rows[0],
        id=next((row.id for row in rows if row.id), None),
        pairs=tuple(pair for row in rows for pair in row.pairs),
        problems=tuple(problem for row in rows for problem in row.problems),
    )
