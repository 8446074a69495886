"""doccano's JSONL (relation) export: `entities`, and the `relations` between them."""

from ece_bench.data.formats.fields import Record, as_id, as_name, as_names, as_objects, as_offsets
from ece_bench.data.formats.links import Link, Offsets, add_links, from_utf16, span_arguments
from ece_bench.data.language import is_inside_word
from ece_bench.data.problems import RecordError, SourceRecord, short_repr
from ece_bench.schema import Event


def parse(value: Record, record: SourceRecord) -> None:
    """Give `record` the links of one exported text."""
    if (text := record.text) is None:
        raise RecordError("the record has no 'text'.")
    entities = as_objects(value["entities"], "entities")
    spans = [as_offsets(entity, "start_offset", "end_offset") for entity in entities]
    links = [
        Link(as_id(r.get("from_id")), as_id(r.get("to_id")), as_names(r.get("type"), "type"))
        for r in as_objects(value["relations"], "relations")
    ]
    if spans and max(text, default="") > "\uffff":
        spans = _in_code_points(text, spans, matters=bool(links))
    events: dict[str, Event] = {}
    for entity, span in zip(entities, spans, strict=True):
        id = as_name(entity.get("id"), "id")
        if id in events:
            raise RecordError(f"two entities have the id {short_repr(id)}.")
        events[id] = Event(as_name(entity.get("label"), "label"), span_arguments(text, [span]))
    add_links(record, events, links)


def _in_code_points(text: str, spans: list[Offsets], *, matters: bool) -> list[Offsets]:
    """The export does not say how it counts an emoji. Take the reading that fits the words."""

    def misfits(spans: list[Offsets]) -> int:
        inside = [is_inside_word(text, at) for span in spans for at in span]
        padded = [text[start:end] != text[start:end].strip() for start, end in spans]
        return sum(map(bool, inside + padded))

    converted = [(from_utf16(text, start), from_utf16(text, end)) for start, end in spans]
    if max(end for _, end in spans) > len(text):
        return converted
    if matters and converted != spans and misfits(converted) == misfits(spans):
        raise RecordError(
            "the text has an emoji or a rare character, which the offsets may count as one or as "
            "two. Replace it with ordinary characters, or give this text in another format."
        )
    return min(spans, converted, key=misfits)
