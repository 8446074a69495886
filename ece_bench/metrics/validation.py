"""Checking what a model's `predict` returns, for both the runner and the adapter contract."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from numbers import Integral, Real
from typing import Any, NoReturn

from ece_bench.data.language import first_occurrence
from ece_bench.errors import TrainingError
from ece_bench.schema import Argument, CausalPair, Event, Labels, Text, in_stored_order

Predict = Callable[[Sequence[Text]], Any]
# Stands for an empty type, role or argument in stored predictions.
EMPTY = "<empty>"


class PredictionError(TrainingError):
    """`predict` broke the adapter interface."""


class _FixedOrder(list[Text]):
    """Predictions are matched with texts by position, so a model may not reorder its input."""

    def _raise(self, *_: Any, **__: Any) -> NoReturn:
        raise PredictionError("predict may not change its texts in place. Use sorted(texts).")

    sort = reverse = __setitem__ = _raise


def well_formed_predictions(predict: Predict, texts: Sequence[Text]) -> list[list[CausalPair]]:
    """Call `predict`, and raise unless it gives each text a list of pairs with finite scores."""
    returned = predict(_FixedOrder(texts))
    if not isinstance(returned, list | tuple) or len(returned) != len(texts):
        found = f"{len(returned)} items" if isinstance(returned, list | tuple) else type(returned)
        raise PredictionError(
            f"predict must return one list for each of {len(texts)} texts, and gave {found}."
        )
    for text, pairs in zip(texts, returned, strict=True):
        if not _is_pair_list(pairs):
            raise _error(
                "something other than a list of CausalPair, made of Event and Argument with "
                "strings for types, roles and texts,",
                text,
            )
        for score in (pair.score for pair in pairs if pair.score is not None):
            if not (isinstance(score, Real) and math.isfinite(score)):
                raise _error(f"the score {score!r}", text)
    return [list(pairs) for pairs in returned]


def scorable_predictions(predict: Predict, texts: Sequence[Text]) -> list[list[CausalPair]]:
    """Call `predict`, and return its well-formed predictions as they are scored and stored.

    Nothing is dropped: an unknown label, an empty argument or a string that is not in the text
    stays, and is a wrong prediction. Each argument gets the offsets where it occurs, if it does.
    """
    predictions = well_formed_predictions(predict, texts)
    return [
        in_stored_order(with_offsets(map(_storable, pairs), text.text))
        for text, pairs in zip(texts, predictions, strict=True)
    ]


def with_offsets(pairs: Iterable[CausalPair], text: str) -> list[CausalPair]:
    """Return `pairs` with right offsets kept, and the others found in `text` or else removed."""

    def placed(a: Argument) -> Argument:
        if not offset_problem([a], text):
            return a
        if not a.text or a.text not in text:
            return Argument(a.role, a.text)
        start = max(first_occurrence(a.text, text), text.find(a.text))  # Whole words if possible.
        return Argument(a.role, a.text, start, start + len(a.text))

    def event(e: Event) -> Event:
        return replace(e, arguments=tuple(map(placed, e.arguments)))

    return [CausalPair(event(pair.cause), event(pair.effect), pair.score) for pair in pairs]


def arguments_of(pairs: Iterable[CausalPair]) -> Iterator[Argument]:
    """Yield the arguments of both events of each pair."""
    return (argument for pair in pairs for event in pair.events for argument in event.arguments)


def unknown_labels(pairs: Iterable[CausalPair], known: Labels) -> Iterator[str]:
    """Yield a description of each event type and role that `known` lacks."""
    for event in (event for pair in pairs for event in pair.events):
        if event.type not in known.types:
            yield f"event type {event.type!r}"
        yield from (f"role {a.role!r}" for a in event.arguments if a.role not in known.roles)


def offset_problem(arguments: Iterable[Argument], text: str) -> str | None:
    """Describe the first argument that is not the slice of `text` that its offsets give."""
    for a in arguments:
        if not (isinstance(a.start, Integral) and isinstance(a.end, Integral)):
            return f"{a.text!r} has no whole-number start and end"
        if not 0 <= a.start < a.end <= len(text):
            return f"{a.text!r} is placed at [{a.start}:{a.end}], which is no span of it"
        if (there := text[a.start : a.end]) != a.text:
            return f"{a.text!r} is placed at [{a.start}:{a.end}], where the text has {there!r}"
    return None


def _storable(pair: CausalPair) -> CausalPair:
    """Trim strings and fill empty ones, so that `score` reads the stored pair as it was scored."""

    def string(value: str) -> str:
        return value.encode(errors="backslashreplace").decode().strip() or EMPTY

    def event(e: Event) -> Event:
        arguments = (Argument(string(a.role), string(a.text), a.start, a.end) for a in e.arguments)
        return replace(e, type=string(e.type), arguments=tuple(arguments))

    return CausalPair(event(pair.cause), event(pair.effect), pair.score)


def _error(problem: str, text: Text) -> PredictionError:
    return PredictionError(f"predict returned {problem} for the text with id {text.id!r}.")


def _is_pair_list(value: Any) -> bool:
    return _is_list_of(value, CausalPair) and all(
        isinstance(event, Event)
        and isinstance(event.type, str)
        and _is_list_of(event.arguments, Argument)
        and all(isinstance(a.role, str) and isinstance(a.text, str) for a in event.arguments)
        for pair in value
        for event in pair.events
    )


def _is_list_of(value: object, kind: type) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(item, kind) for item in value)
