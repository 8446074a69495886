"""Runs a saved model over raw texts of any length and number."""

import logging
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Self

from ece_bench.adapter import Adapter
from ece_bench.checkpoint import load_checkpoint, read_manifest
from ece_bench.data.language import LANGUAGE_NAMES, language_of
from ece_bench.extraction.passages import Offsets, passages
from ece_bench.helpers.hardware import one_device
from ece_bench.helpers.progress import Progress, no_progress
from ece_bench.schema import CausalPair, Example, Labels, Language, Text, in_stored_order

DEFAULT_MODEL = Path(__file__).with_name("pair-first")
# Passages and text ends read ahead: enough for a model to batch those of similar length.
CHUNK_PASSAGES = 512


class _Passage(NamedTuple):
    source: Text
    # None follows a text's last passage.
    span: Offsets | None


class Extractor:
    """`Extractor.load().extract(text)` gives a text's pairs, by falling confidence."""

    def __init__(self, adapter: Adapter, labels: Labels, language: Language) -> None:
        self.adapter = adapter
        self.labels = labels
        self.language = language
        self._warned = False

    @classmethod
    def load(
        cls, model: str | Path | None = None, *, device: str = "cpu", adapter: str | None = None
    ) -> Self:
        """From a checkpoint or cell folder; by default, the shipped PairFirst."""
        folder = DEFAULT_MODEL if model is None else model
        manifest = read_manifest(folder)
        return cls(
            load_checkpoint(folder, one_device(device), adapter), manifest.labels, manifest.language
        )

    def extract(self, text: str) -> list[CausalPair]:
        (result,) = self.stream([text])
        return list(result.pairs)

    def stream(
        self, texts: Iterable[str | Text], progress: Progress = no_progress
    ) -> Iterator[Example]:
        """One result for each text, in order, reading ahead by one chunk. Strings count from 1."""
        found = _Found()
        queue = self._passages([texts] if isinstance(texts, str) else texts)
        for passage, pairs in self._read(queue, progress):
            if passage.span:
                found.add(passage.span, pairs)
            else:
                yield Example(passage.source.id, passage.source.text, found.pairs())
                found = _Found()

    def _passages(self, texts: Iterable[str | Text]) -> Iterator[_Passage]:
        for number, text in enumerate(texts, 1):
            source = Text(str(number), text) if isinstance(text, str) else text
            self._notice_language(source)
            yield from (_Passage(source, span) for span in passages(source.text, self.language))
            yield _Passage(source, None)

    def _notice_language(self, source: Text) -> None:
        """Finding no pair in a text that the model cannot read must not pass for a finding."""
        if self._warned or language_of(source.text) == self.language:
            return
        if any(map(str.isalpha, source.text)):
            self._warned = True
            logging.getLogger(__name__).warning(
                "Warning: this model was trained on %s, and text %r looks like another language. "
                "Results for such texts mean little.",
                LANGUAGE_NAMES[self.language],
                source.id,
            )

    def _read(
        self, queue: Iterator[_Passage], progress: Progress
    ) -> Iterator[tuple[_Passage, list[CausalPair]]]:
        done = 0
        progress("sentences", done, 0)
        while chunk := list(islice(queue, CHUNK_PASSAGES)):
            texts = [
                Text(str(index), source.text[span[0] : span[1]])
                for index, (source, span) in enumerate(chunk)
                if span
            ]
            predictions = self.adapter.predict(texts) if texts else []
            progress("sentences", done := done + len(texts), 0)
            by_id = {text.id: pairs for text, pairs in zip(texts, predictions, strict=True)}
            yield from ((passage, by_id.get(str(i), [])) for i, passage in enumerate(chunk))


# A pair's types, and the side, role and string of its arguments.
_Content = tuple[tuple[str, str], frozenset[tuple[int, str, str]]]


class _Found:
    """A document's pairs. One that is stated twice is kept where the model is surest of it."""

    def __init__(self) -> None:
        self._best: dict[_Content, CausalPair] = {}
        self._parts: set[_Content] = set()
        self._last_end = 0
        self._last: list[_Content] = []

    def add(self, span: Offsets, pairs: list[CausalPair]) -> None:
        start, end = span
        contents = [(pair.types, pair.argument_strings) for pair in pairs]
        for content, pair in zip(contents, pairs, strict=True):
            rival = self._best.get(content)
            if rival is None or (pair.score or 0) > (rival.score or 0):
                self._best[content] = pair.within(-start, end - start)
        # Where two passages overlap, one may see only some arguments of a pair.
        for old in self._last if start < self._last_end else ():
            for new in contents:
                if old[0] == new[0] and (old[1] < new[1] or new[1] < old[1]):
                    self._parts.add(min(old, new, key=lambda content: len(content[1])))
        self._last, self._last_end = contents, end

    def pairs(self) -> tuple[CausalPair, ...]:
        whole = (pair for content, pair in self._best.items() if content not in self._parts)
        return tuple(in_stored_order(whole))
