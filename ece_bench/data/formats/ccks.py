"""The CCKS 2021 format: `result`, a list of flat objects with `reason_*` and `result_*` keys."""

from ece_bench.data.formats.fields import Record, as_name, as_number, as_objects, as_string
from ece_bench.schema import Argument, CausalPair, Event

CCKS_ROLES = ("product", "region", "industry")


def parse_pairs(record: Record) -> tuple[CausalPair, ...]:
    """Return the pairs of a CCKS record. `reason_` is the cause and `result_` the effect."""
    return tuple(
        CausalPair(_event(p, "reason_"), _event(p, "result_"), as_number(p.get("score"), "score"))
        for p in as_objects(record["result"], "result")
    )


def split_arguments(field: str) -> list[str]:
    """Split a role field into its comma-separated arguments."""
    return [argument for part in field.split(",") if (argument := part.strip())]


def _event(pair: Record, prefix: str) -> Event:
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
            texts = split_arguments(as_string(field, key))
        else:
            continue
        arguments += [Argument(role, text) for text in texts]
    return Event(event_type, tuple(arguments))
