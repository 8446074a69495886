"""The formats of a record, one module each. `parse_pairs` chooses between them.

`json_records` reads the records of a file, and `fields` validates the values in one.
"""

from ece_bench.data.formats import ccks, native
from ece_bench.data.formats.fields import Record, as_name, as_string
from ece_bench.data.problems import RecordError, short_repr
from ece_bench.schema import CausalPair


def parse_id(record: Record) -> str | None:
    """Return the record's id, if any. Where it has two, its format's own key wins."""
    keys = ("id", "text_id") if "pairs" in record else ("text_id", "id")
    return next((as_name(record[key], key) for key in keys if record.get(key) is not None), None)


def parse_text(record: Record) -> str | None:
    """Return the record's text, if any."""
    return None if record.get("text") is None else as_string(record["text"], "text")


def parse_pairs(record: Record) -> tuple[CausalPair, ...]:
    """Return the record's pairs, detecting the format from its keys."""
    if "pairs" in record:
        return native.parse_pairs(record)
    if "result" in record:
        return ccks.parse_pairs(record)
    raise RecordError(
        "the record has neither 'pairs' (native format) nor 'result' (CCKS format); "
        f"its keys are {short_repr(list(record))}."
    )
