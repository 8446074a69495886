"""Turning the token that a model took as an event's trigger into a word that a reader knows."""

from dataclasses import replace

from ece_bench.extraction.words import jieba_words
from ece_bench.schema import Event


def with_trigger_word(event: Event, text: str) -> Event:
    """Widen the event's trigger, often one character or word piece, to its word in `text`."""
    trigger = event.trigger
    if trigger is None or trigger.start is None:
        return event
    _, start, end = next(word for word in jieba_words(text) if word[2] > trigger.start)
    return replace(event, trigger=replace(trigger, text=text[start:end], start=start, end=end))
