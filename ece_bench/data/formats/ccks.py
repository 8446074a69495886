"""The CCKS 2021 format: `result`, a list of flat objects with `reason_*` and `result_*` keys."""

import re
from itertools import pairwise

from ece_bench.data.formats.fields import (
    Record,
    as_name,
    as_number,
    as_objects,
    as_string,
    refuse_unread_sides,
)
from ece_bench.data.language import language_of
from ece_bench.data.problems import RecordError, short_repr
from ece_bench.schema import Argument, CausalPair, Event

CCKS_ROLES = ("product", "region", "industry")
# A comma, unless it separates the thousands of a number.
_SEPARATOR = re.compile(r"(?<!\d),|,(?!\d{3}(?!\d))")


def parse_pairs(record: Record) -> tuple[CausalPair, ...]:
    """Return the pairs of a CCKS record. `reason_` is the cause and `result_` the effect."""
    text = record["text"] if isinstance(record.get("text"), str) else ""
    pairs = []
    for pair in as_objects(record["result"], "result"):
        refuse_unread_sides(pair, (), "In the CCKS format, keys start with reason_ or result_.")
        cause, effect = _event(pair, "reason_", text), _event(pair, "result_", text)
        pairs.append(CausalPair(cause, effect, as_number(pair.get("score"), "score")))
    return tuple(pairs)


def split_arguments(field: str) -> list[str]:
    """Split a role field at every comma, as the released scorer does."""
    return [argument for part in field.split(",") if (argument := part.strip())]


def _event(pair: Record, prefix: str, text: str) -> Event:
    """Read one side of a pair. Every key `<prefix><role>` that holds text is a role."""
    event_type = as_name(pair.get(prefix + "type"), prefix + "type")
    arguments = []
    for key in sorted(key for key in pair if isinstance(key, str) and key.startswith(prefix)):
        role, field = as_string(key, "role").removeprefix(prefix), pair[key]
        if role in ("type", "") or not field or field != field:  # pandas writes null as NaN.
            continue
        if isinstance(field, list | tuple) and all(isinstance(item, str) for item in field):
            texts = [as_name(item, key) for item in field if item.strip()]
        elif isinstance(field, str) or role in CCKS_ROLES:
            texts = _split_field(as_string(field, key), key, text, event_type)
        else:
            continue
        arguments += [Argument(role, string) for string in texts]
    return Event(event_type, tuple(arguments))


def _split_field(field: str, key: str, text: str, event_type: str) -> list[str]:
    """Split a role field, unless a comma may belong to an argument, as in "Washington, D.C."."""
    parts = _SEPARATOR.split(field) if "," in field else [field]
    # Chinese has a comma of its own, so there an ASCII comma is a separator.
    if len(parts) > 1 and language_of(text or event_type) != "zh":
        for before, after in pairwise(parts):
            joined = f"{before},{after}".strip()
            in_prose = joined in text if text else re.search(r"\S, \S|\d,\d", joined)
            if before.strip() and after.strip() and in_prose:
                raise RecordError(
                    f"{key!r} holds {short_repr(joined)}, which may be one argument or two. "
                    'Write the field as a list: ["a, b"] is one, and ["a", "b"] is two.'
                )
    return [argument for part in parts if (argument := part.strip())]
