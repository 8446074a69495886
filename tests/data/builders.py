import json

from hypothesis import strategies as st

from ece_bench.data import to_record
from ece_bench.schema import Argument, CausalPair, Event


def event(spec):
    """From "type role=text role=text"."""
    name, *arguments = spec.split()
    return Event(name, tuple(Argument(*argument.split("=")) for argument in arguments))


def pair(cause, effect):
    return CausalPair(event(cause), event(effect))


def record(id, text, *pairs):
    return to_record(str(id), pairs, text)


def lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def write(path, records):
    path.parent.mkdir(exist_ok=True)
    path.write_text(lines(records), encoding="utf-8")
    return path


def english(count, start=0):
    """Records with two type pairs, the second in a quarter of them."""
    return [
        record(n, f"oil fell so gas rose on day {n}", pair(f"{cause} item=oil", "up item=gas"))
        for n in range(start, start + count)
        for cause in ["down" if n % 4 else "halt"]
    ]


_arguments = st.builds(Argument, st.sampled_from("pq"), st.sampled_from("xyz"))
_events = st.builds(Event, st.sampled_from("AB"), st.lists(_arguments, max_size=3).map(tuple))
some_pairs = st.lists(st.builds(CausalPair, _events, _events), max_size=4)


def strings(example):
    """The argument strings of each pair, as ([cause], [effect])."""
    return [tuple([a.text for a in e.arguments] for e in p.events) for p in example.pairs]


def doccano(id, text, spans, links):
    """From (start, end, label) spans and (from, to, label) links, which index the spans."""
    entities = [
        {"id": n, "label": label, "start_offset": start, "end_offset": end}
        for n, (start, end, label) in enumerate(spans)
    ]
    relations = [{"from_id": a, "to_id": b, "type": label} for a, b, label in links]
    return {"id": id, "text": text, "entities": entities, "relations": relations}


def task(id, text, spans, links, direction="right"):
    """A Label Studio task, from the same arguments as `doccano`."""
    result = [
        {"id": f"s{n}", "type": "labels", "to_name": "text"}
        | {"value": {"start": start, "end": end, "text": text[start:end], "labels": [label]}}
        for n, (start, end, label) in enumerate(spans)
    ]
    result += [
        {"type": "relation", "from_id": f"s{a}", "to_id": f"s{b}", "direction": direction}
        | ({"labels": [label]} if label else {})
        for a, b, label in links
    ]
    return {"id": id, "data": {"text": text, "url": "x"}, "annotations": [{"result": result}]}
