"""Printing extracted pairs, as readable text or as the edge list of an event graph."""

import csv
from collections.abc import Iterable, Iterator
from typing import TextIO

from ece_bench.helpers.escaping import escape_csv_formula
from ece_bench.schema import Argument, Event, Example, Labels

SHOWN_CHARACTERS = 200


def format_result(result: Example, labels: Labels) -> str:
    """Format a text and its pairs for a terminal, with English names beside the types."""
    shown = " ".join(result.text[:SHOWN_CHARACTERS].split())
    if len(result.text) > SHOWN_CHARACTERS:
        shown += f"… ({len(result.text):,} characters, all read)"
    lines = [f"[{result.id}] {shown}"]
    for number, pair in enumerate(result.pairs, 1):
        confidence = "" if pair.score is None else f", confidence {pair.score:.2f}"
        lines.append(f"  Pair {number}{confidence}")
        lines.append(f"    cause   {_event(pair.cause, labels)}")
        lines.append(f"    effect  {_event(pair.effect, labels)}")
    return "\n".join(lines if result.pairs else [*lines, "  No causal pair."])


def write_edges(results: Iterable[Example], labels: Labels, file: TextIO) -> None:
    """Write one CSV row a pair. `source` and `target` name the events, as graph tools expect."""
    columns = ("type", "type_english", *(f"role_{role}" for role in labels.roles))
    sides = [f"{side}_{column}" for side in ("cause", "effect") for column in columns]
    file.write("\N{BYTE ORDER MARK}")  # Excel reads UTF-8 only with it.
    writer = csv.writer(file)
    writer.writerow(
        ["source", "target", "confidence", "id", *sides, "cause_trigger", "effect_trigger"]
    )
    for result in results:
        for pair in result.pairs:
            confidence = "" if pair.score is None else f"{pair.score:.4f}"
            details = [cell for event in pair.events for cell in _cells(event, labels)]
            triggers = [event.trigger.text if event.trigger else "" for event in pair.events]
            row = [*map(_node, pair.events), confidence, result.id, *details, *triggers]
            writer.writerow(map(escape_csv_formula, row))


def _event(event: Event, labels: Labels) -> str:
    english = f" ({labels.english[event.type]})" if event.type in labels.english else ""
    evidence = [event.trigger] if event.trigger else []
    return "  ".join([event.type + english, *map(_argument, (*event.arguments, *evidence))])


def _argument(argument: Argument) -> str:
    place = "" if argument.start is None else f" [{argument.start}:{argument.end}]"
    return f"{argument.role}: {' '.join(argument.text.split())}{place}"


def _node(event: Event) -> str:
    """Name an event by its type and arguments, so that it is one node across texts."""
    arguments = sorted({(argument.role, argument.text) for argument in event.arguments})
    return f"{event.type}({'; '.join(text for _, text in arguments)})" if arguments else event.type


def _cells(event: Event, labels: Labels) -> Iterator[str]:
    yield event.type
    yield labels.english.get(event.type, "")
    for role in labels.roles:
        yield "; ".join(argument.text for argument in event.arguments if argument.role == role)
