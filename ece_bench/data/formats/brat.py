"""brat's standoff format: a folder in which each NAME.txt has its annotations in NAME.ann."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from ece_bench.data.files import read_text
from ece_bench.data.formats.links import HALF_MADE, Link, add_links, located
from ece_bench.data.problems import RecordError, SourceRecord, short_repr
from ece_bench.errors import InputError
from ece_bench.schema import Event

SUFFIXES = (".ann", ".txt")
NOT_ANNOTATED = "texts with no .ann file"
_SPAN = re.compile(r"(\S+)\s+(\d{1,9} \d{1,9}(?:;\d{1,9} \d{1,9})*)\s(.*)")
# An attribute, as its name and value, that denies an event or a link.
_NEGATION = re.compile(r"(?i)negat\w* (true|yes|negat\w*)?|(polarity|factuality) (neg\w*|false)")

# A document's files, by their suffix in lower case.
Files = dict[str, Path]
# The role and the id of each argument of an E or R line.
Roles = list[tuple[str, str]]


def is_brat(path: Path) -> bool:
    """Whether `path` is an .ann file, its text, or a folder that holds some."""
    return any(".ann" in files for _, files in _documents(path))


def read_documents(path: Path) -> list[SourceRecord]:
    """Return a record for each document, whose id is its path from the folder with no suffix."""
    records = []
    for id, files in sorted(_documents(path), key=lambda item: f"{item[0]}.ann".split("/")):
        file = files.get(".ann") or files[".txt"].with_suffix(".ann")
        record = SourceRecord(id, file=str(file))
        records.append(record)
        if ".ann" not in files:
            record.is_labelled, record.left_out = False, ((NOT_ANNOTATED, ""),)
            continue
        try:
            record.text = read_text(files.get(".txt") or file.with_suffix(".txt")).rstrip()
            _parse(read_text(file), record)
        except (RecordError, InputError) as error:
            record.report(str(error).removeprefix(f"{file}: "))
    return records


def _documents(path: Path) -> Iterator[tuple[str, Files]]:
    """Yield the id and the files of one document, or of each in a folder but the hidden ones."""
    if path.is_dir():
        for folder, subfolders, names in path.walk():
            subfolders[:] = (name for name in subfolders if not name.startswith("."))
            above = folder.relative_to(path).parts
            for stem, files in _by_stem(folder, (n for n in names if not n.startswith("."))):
                yield "/".join((*above, stem)), files
    elif path.suffix.lower() in SUFFIXES:
        beside = map(path.with_suffix, (path.suffix, *SUFFIXES, *map(str.upper, SUFFIXES)))
        yield from _by_stem(path.parent, (file.name for file in beside if file.is_file()))


def _by_stem(folder: Path, names: Iterable[str]) -> Iterator[tuple[str, Files]]:
    # Of a.TXT and a.txt, the second is kept.
    parts = sorted((n[:-4], n[-4:].lower(), n) for n in names if n.lower().endswith(SUFFIXES))
    for stem, group in groupby(parts, itemgetter(0)):
        yield stem, {suffix: folder / name for _, suffix, name in group}


def _parse(annotations: str, record: SourceRecord) -> None:
    spans: dict[str, Event] = {}
    frames: dict[str, tuple[str, str, Roles]] = {}  # E and R lines: label, trigger and arguments.
    negated = set()
    for number, line in enumerate(annotations.split("\n"), 1):
        record.line = number  # The place of an error.
        id, rest = (*line.split(maxsplit=1), "", "")[:2]
        words = rest.split()
        if id in spans or id in frames:
            raise RecordError(f"the id {short_repr(id)} is used twice.")
        if id.startswith("T") and (span := _SPAN.fullmatch(rest)):
            offsets = [(int(a), int(b)) for a, b in map(str.split, span[2].split(";"))]
            spans[id] = Event(span[1], located(record.text or "", offsets, span[3]))
        elif id.startswith(("E", "R")) and words and all(":" in word for word in words[1:]):
            (label, trigger), *roles = (word.partition(":")[::2] for word in words)
            frames[id] = label, trigger, [(role.rstrip("0123456789"), to) for role, to in roles]
            if [role for role, _ in roles] == ["Arg2", "Arg1"]:
                frames[id][2].reverse()
        elif id.startswith(("A", "M")) and len(words) > 1:
            if _NEGATION.fullmatch(f"{words[0]} {''.join(words[2:])}"):
                negated.add(words[1])
        elif id == "*" and words:  # A symmetric relation.
            record.left_out += ((HALF_MADE, words[0]),)
        elif id and not id.startswith(("#", "N", "*")):
            raise RecordError(f"{short_repr(line)} is not a brat annotation.")
    record.line = None
    negated |= {id for id, (_, trigger, _) in frames.items() if trigger in negated}
    links = {id: list(_links(id, *frame, id in negated)) for id, frame in frames.items()}
    # A span that is part of an E line is not an event of its own, unless a link points to it.
    parts = {to for _, trigger, roles in frames.values() for _, to in [("", trigger), *roles]}
    ends = {end for found in links.values() for link in found for end in link[:2]}
    events = {id: span for id, span in spans.items() if id in ends or id not in parts}
    events |= {id: _event(*frames[id], spans) for id in frames if id in ends or not links[id]}
    add_links(record, events, [link for found in links.values() for link in found])


def _links(id: str, label: str, trigger: str, roles: Roles, is_denied: bool) -> Iterator[Link]:
    """An R line is a link, and so is each Cause with each Effect of an E line."""
    causes, effects = ([to for role, to in roles if role.lower() == s] for s in ("cause", "effect"))
    if id.startswith("R") and not (causes or effects):
        source, target, *_ = (*(to for _, to in roles), "", "")
        yield Link(source, target, (label,), "arrow", is_denied)
    elif causes or effects:
        for cause in causes or [""]:
            yield from (Link(cause, to, (label,), "named", is_denied) for to in effects or [""])


def _event(label: str, trigger: str, roles: Roles, spans: dict[str, Event]) -> Event:
    """An E line as a typed event, whose trigger is an argument with the role "trigger"."""
    arguments = (
        replace(argument, role=role)
        for role, to in [("trigger", trigger), *roles]
        if to in spans
        for argument in spans[to].arguments
    )
    return Event(label, tuple(arguments))
