"""The shorthand `{"text": ..., "cause": "...", "effect": "..."}`, and a spreadsheet's row."""

import re
import unicodedata

from ece_bench.data.formats.fields import Record, is_empty, refuse_unread_sides
from ece_bench.data.formats.link_labels import YES, denies, is_negated, labels_under
from ece_bench.data.formats.links import DENIED, HALF_MADE
from ece_bench.data.formats.native import PAIR_KEYS, parse_pair
from ece_bench.data.problems import RecordError, SourceRecord
from ece_bench.schema import Argument, CausalPair, Event

# These stand for an empty cell: in an offset, or in both the cause and the effect.
_NEVER_SPANS = {"-", "--", "–", "—", "n/a", "none", "无"}
PLACEHOLDERS = _NEVER_SPANS | {"na", "nan", "null"}
# Offsets may be off by this much, through padded cells or counting from 1.
SLACK = 2
_OFFSET_KEYS = ("cause_start", "cause_end", "effect_start", "effect_end")


def parse(row: Record, record: SourceRecord) -> None:
    """Give `record` the row's pair, if it has one."""
    padding = len(record.text or "") - len((record.text or "").lstrip())
    record.is_row, record.text = True, record.text and record.text.strip()
    labels = labels_under(row)
    if _is_blank(row.get("cause")) and _is_blank(row.get("effect")):
        refuse_unread_sides(row, PAIR_KEYS, "Give each pair as a 'cause' and an 'effect'.")
        has_types = not (_is_blank(row.get("cause_type")) and _is_blank(row.get("effect_type")))
        if record.text == "":
            record.is_labelled, record.left_out = False, (("rows with no text or pair", ""),)
        elif has_types or any(label.lower() in YES for label in labels):
            record.left_out = ((HALF_MADE, ""),)
        return
    if record.text == "":
        raise RecordError("the text is empty. Repeat it in each of its rows.")
    for side in ("cause", "effect"):
        string = row.get(side)
        if (
            isinstance(string, str)
            and string.lower() in _NEVER_SPANS
            and string in (record.text or "")
        ):
            raise RecordError(f"a pair has {string!r} for its {side}. Give both sides, or neither.")
    pair = parse_pair(
        row | {key: None for key in _OFFSET_KEYS if key in row and _is_blank(row[key])}
    )
    if text := record.text:
        cause, effect = (
            Event(event.type, tuple(_as_in_text(a, text, padding) for a in event.arguments))
            for event in pair.events
        )
        pair = CausalPair(cause, effect, pair.score)
    if is_negated(row) or any(map(denies, labels[1:])):
        record.left_out = ((DENIED, "".join(labels[:1])),)
    else:
        record.pairs, record.relations = (pair,), ((labels[0],),) if labels else ()


def _is_blank(side: object) -> bool:
    return is_empty(side) or (isinstance(side, str) and side.strip().lower() in PLACEHOLDERS)


def _as_in_text(argument: Argument, text: str, padding: int) -> Argument:
    """Give a typed string the text's own spaces and accents, and mend offsets that are just off."""
    string, near = argument.text, argument.start
    if string not in text:
        for form in ("NFC", "NFD"):
            words = unicodedata.normalize(form, argument.text).split()
            if found := re.search(r"\s+".join(map(re.escape, words)), text):
                string = found[0]
    if near is None:
        return Argument(argument.role, string)
    for shift in (-padding, *sorted(range(-SLACK, SLACK + 1), key=abs)):
        if (start := near + shift) >= 0 and text.startswith(string, start):
            return Argument(argument.role, string, start, start + len(string))
    return argument
