"""A chat model's answer, in the native format: its JSON schema, writing it, and parsing it."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from ece_bench.schema import Argument, CausalPair, Event, Labels

_REASONING_TAG = "(?:think|thinking|reasoning|thought)"
_REASONING_START = re.compile(rf"\s*[<\[]{_REASONING_TAG}[>\]]", re.IGNORECASE)
_REASONING_END = re.compile(rf"[<\[]/{_REASONING_TAG}[>\]]", re.IGNORECASE)
_PAIRS_KEY = re.compile(r'"pairs"\s*:\s*(?=\[|\Z)')
_LIST_START = re.compile(r"(?:\A|```\w*)\s*(?=\[)")


def answer_schema(labels: Labels) -> dict[str, Any]:
    """Return the JSON schema of an answer, in the subset that OpenAI's strict mode takes."""

    def record(**fields: Any) -> dict[str, Any]:
        closed = {"required": list(fields), "additionalProperties": False}
        return {"type": "object", "properties": fields, **closed}

    def one_of(names: tuple[str, ...]) -> dict[str, Any]:
        return {"type": "string", "enum": list(names)} if names else {"type": "string"}

    argument = record(role=one_of(labels.roles), text={"type": "string"})
    event = record(type=one_of(labels.types), arguments={"type": "array", "items": argument})
    return record(pairs={"type": "array", "items": record(cause=event, effect=event)})


def write_answer(pairs: Iterable[CausalPair], text: str) -> str:
    """Return the right answer for `text`, less any argument that the text does not hold."""

    def event(e: Event) -> dict[str, Any]:
        arguments = [{"role": a.role, "text": a.text} for a in e.arguments if a.text in text]
        return {"type": e.type, "arguments": arguments}

    return to_json({"pairs": [{"cause": event(p.cause), "effect": event(p.effect)} for p in pairs]})


def to_json(value: Any) -> str:
    """Write JSON for a prompt. A tag such as <|im_end|> is escaped, or a server would obey it."""
    written = json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode()
    return re.sub(r"<(?=[^\s<>]+>)", r"\\u003c", written)


def parse_answer(content: str, labels: Labels) -> list[CausalPair] | None:
    """Return the pairs in an answer, without offsets, or None if it holds no list of pairs.

    Reasoning, code fences and prose around the JSON are passed over. A malformed item of the list
    is kept, with its missing parts empty, so that it counts as a wrong prediction.
    """

    def label(value: Any, names: tuple[str, ...]) -> str:
        return names[0] if value is None and len(names) == 1 else _string(value)

    def argument(value: Any) -> Argument:
        fields = value if isinstance(value, dict) else {"text": value}
        return Argument(label(fields.get("role"), labels.roles), _string(fields.get("text")))

    def event(value: Any) -> Event:
        fields = value if isinstance(value, dict) else {"arguments": value}
        items = fields.get("arguments") or ([fields] if "text" in fields else [])
        arguments = map(argument, items if isinstance(items, list) else [items])
        return Event(label(fields.get("type"), labels.types), tuple(arguments))

    items = _list_of_pairs(_after_reasoning(content))
    if items is None:
        return None
    records = (item if isinstance(item, dict) else {} for item in items)
    return [CausalPair(event(r.get("cause")), event(r.get("effect"))) for r in records]


def _after_reasoning(content: str) -> str:
    # Some chat templates write the opening tag themselves, so only the closing one is seen.
    if not content.lstrip().startswith(("{", "```")) and (end := _REASONING_END.search(content)):
        return content[end.end() :]
    return "" if _REASONING_START.match(content) else content


def _list_of_pairs(content: str) -> list[Any] | None:
    """The last value of a "pairs" key or, if there is none, a list that stands alone."""
    matches = list(_PAIRS_KEY.finditer(content)) or list(_LIST_START.finditer(content))
    with suppress(IndexError, ValueError, RecursionError):
        value, _ = json.JSONDecoder(strict=False).raw_decode(content, matches[-1].end())
        return value if isinstance(value, list) else None
    return None


def _string(value: Any) -> str:
    return "" if value is None else str(value).strip()
