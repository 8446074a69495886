"""Label Studio's JSON export: tasks, whose `annotations` hold labelled spans and relations."""

from ece_bench.data.formats.fields import (
    Record,
    as_id,
    as_name,
    as_names,
    as_object,
    as_objects,
    as_offsets,
    as_string,
)
from ece_bench.data.formats.links import Link, add_links, located, span_arguments
from ece_bench.data.problems import RecordError, SourceRecord, short_repr
from ece_bench.schema import Event

CANCELLED = "cancelled annotations"
SUPERSEDED = "annotations of tasks that have a later one, or one marked as ground truth"
NOT_ANNOTATED = "tasks with no annotation"


def task_text(task: Record) -> str | None:
    """Return the field of `data` that the spans point to, or `text`, or else its only string."""
    data = task["data"]
    names = [
        result.get("to_name")
        for annotation in as_objects(task.get("annotations"), "annotations")
        for result in as_objects(annotation.get("result"), "result")
        if result.get("type") == "labels"
    ]
    strings = [key for key, value in data.items() if isinstance(value, str)]
    key = next((name for name in (*names, "text") if name in strings), None)
    if key is None and len(strings) > 1:
        raise RecordError(f"which of {short_repr(strings)} is the text? Name that field 'text'.")
    return as_string(data[key or strings[0]], "text") if strings else None


def parse(task: Record, record: SourceRecord) -> None:
    """Give `record` the links of one annotation: the ground truth, or else the latest."""
    record.unit = "task"
    if (text := record.text) is None:
        raise RecordError("the task's 'data' holds no text.")
    annotations = as_objects(task["annotations"], "annotations")
    done = [annotation for annotation in annotations if not annotation.get("was_cancelled")]
    reasons = [CANCELLED] * (len(annotations) - len(done))
    reasons += [SUPERSEDED] * (len(done) - 1) if done else [NOT_ANNOTATED]
    record.left_out, record.is_labelled = tuple((reason, "") for reason in reasons), bool(done)
    if not done:
        return
    chosen = max(done[::-1], key=lambda a: (bool(a.get("ground_truth")), str(a.get("updated_at"))))
    results = as_objects(chosen.get("result"), "result")
    events: dict[str, Event] = {}
    for result in (result for result in results if str(result.get("type")).endswith("labels")):
        if result["type"] != "labels":
            raise RecordError(f"spans of type {short_repr(result['type'])} cannot be read.")
        event = _event(as_object(result.get("value"), "'value'"), text)
        if (first := events.setdefault(as_name(result.get("id"), "id"), event)) != event:
            labels = short_repr((first.type, event.type))
            raise RecordError(f"a span has the labels {labels}; an event has one type.")
    add_links(record, events, [_link(r) for r in results if r.get("type") == "relation"])


def _event(span: Record, text: str) -> Event:
    labels, offsets = as_names(span.get("labels"), "labels"), [as_offsets(span, "start", "end")]
    if len(labels) > 1:
        raise RecordError(f"a span has the labels {short_repr(labels)}; an event has one type.")
    if span.get("text") is None:
        return Event("".join(labels), span_arguments(text, offsets))
    return Event("".join(labels), located(text, offsets, as_string(span["text"], "text")))


def _link(relation: Record) -> Link:
    source, target = as_id(relation.get("from_id")), as_id(relation.get("to_id"))
    labels, direction = as_names(relation.get("labels"), "labels"), relation.get("direction")
    if direction == "left":
        return Link(target, source, labels)
    return Link(source, target, labels, "arrow" if direction in ("right", None) else "none")
