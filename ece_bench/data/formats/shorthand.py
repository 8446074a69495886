"""The shorthand `{"text": ..., "cause": "...", "effect": "..."}`, and a spreadsheet's row."""

from ece_bench.data.formats.fields import Record, is_empty
from ece_bench.data.formats.links import UNLABELLED
from ece_bench.data.formats.native import parse_pair
from ece_bench.data.problems import RecordError, SourceRecord
from ece_bench.schema import Argument, CausalPair, Event

# Keys that label the link, and may deny it.
RELATION_KEYS = ("relation", "relation_type", "causal", "is_causal", "label")
# In both the cause and the effect, these mean that there is no pair.
PLACEHOLDERS = {"-", "--", "–", "—", "n/a", "na", "nan", "none", "null", "无"}
# Offsets may be off by this much, through padded cells or counting from 1.
SLACK = 2


def parse(row: Record, record: SourceRecord) -> None:
    """Give `record` the row's pair, if it has one."""
    record.is_row = True
    if _is_blank(row.get("cause")) and _is_blank(row.get("effect")):
        if record.text == "":
            record.is_labelled, record.left_out = False, (("rows with no text or pair", ""),)
        return
    if record.text == "":
        raise RecordError("the text is empty. Repeat it in each of its rows; do not merge cells.")
    pair = parse_pair(row)
    if record.text and any(a.start is not None for e in pair.events for a in e.arguments):
        pair = CausalPair(*(_snapped(event, record.text) for event in pair.events), pair.score)
    record.pairs = (pair,)
    if key := next((key for key in RELATION_KEYS if key in row), None):
        record.relations = ((UNLABELLED if is_empty(row[key]) else str(row[key]).strip(),),)


def _is_blank(side: object) -> bool:
    return is_empty(side) or (isinstance(side, str) and side.strip().lower() in PLACEHOLDERS)


def _snapped(event: Event, text: str) -> Event:
    """Move each argument to the occurrence of its string that its offsets nearly give."""

    def snap(a: Argument) -> Argument:
        if a.start is not None:
            for start in sorted(range(-SLACK, SLACK + 1), key=abs):
                if (start := start + a.start) >= 0 and text.startswith(a.text, start):
                    return Argument(a.role, a.text, start, start + len(a.text))
        return a

    return Event(event.type, tuple(map(snap, event.arguments)))
