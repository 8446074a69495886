"""Running a saved model over raw texts of any length and number."""

import logging
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple, Self

from ece_bench.adapter import Adapter
from ece_bench.checkpoint import load_checkpoint, read_manifest
from ece_bench.data.language import language_of
from ece_bench.extraction.calibration import Calibration
from ece_bench.extraction.evidence import with_trigger_word
from ece_bench.extraction.passages import Offsets, passages
from ece_bench.extraction.unwrapping import Unwrapped
from ece_bench.helpers.hardware import one_device
from ece_bench.helpers.progress import Progress, no_progress
from ece_bench.schema import CausalPair, Example, Labels, Language, Text, without_repeats

DEFAULT_MODEL = Path(__file__).with_name("trigger-link")
LANGUAGE_NAMES = {"zh": "Chinese or a script like it", "en": "a language written with spaces"}
# How far to read ahead: enough passages for a model to batch those of similar length.
CHUNK_PASSAGES = 512


class _Passage(NamedTuple):
    source: Text
    unwrapped: Unwrapped
    # None marks the end of the text.
    span: Offsets | None


class Extractor:
    """Extracts causal pairs from raw text: `Extractor.load().extract(text)`."""

    def __init__(
        self,
        adapter: Adapter,
        labels: Labels,
        language: Language,
        calibration: Calibration | None = None,
    ) -> None:
        self.adapter = adapter
        self.labels = labels
        self.language = language
        self.calibration = calibration
        self._warned = False

    @classmethod
    def load(
        cls,
        model: str | Path | None = None,
        *,
        device: str = "cpu",
        adapter: str | None = None,
        settings: dict[str, Any] | None = None,
    ) -> Self:
        """Load a checkpoint or cell folder; by default, the shipped TriggerLink.

        `adapter` names the code of a model that is not registered, as `file.py:Class`.
        `settings` replace the stored ones, which hold no secret such as an API key.
        """
        folder = DEFAULT_MODEL if model is None else model
        manifest = read_manifest(folder)
        loaded = load_checkpoint(folder, one_device(device), adapter, settings)
        return cls(loaded, manifest.labels, manifest.language, Calibration.read(Path(folder)))

    def extract(self, text: str) -> list[CausalPair]:
        """Return the pairs of one text, the most confident first."""
        (result,) = self.stream([text])
        return list(result.pairs)

    def stream(
        self, texts: Iterable[str | Text], progress: Progress = no_progress
    ) -> Iterator[Example]:
        """Yield one result for each text, in order. Plain strings get ids that count from 1."""
        found: list[tuple[Offsets, list[CausalPair]]] = []
        queue = self._passages([texts] if isinstance(texts, str) else texts)
        for passage, pairs in self._predict(queue, progress):
            if passage.span:
                found.append((passage.span, pairs))
            else:
                finished = (passage.unwrapped.restore(pair) for pair in _merge(found))
                yield Example(passage.source.id, passage.source.text, tuple(finished))
                found = []

    def _passages(self, texts: Iterable[str | Text]) -> Iterator[_Passage]:
        for number, text in enumerate(texts, 1):
            source = Text(str(number), text) if isinstance(text, str) else text
            self._warn_of_other_language(source)
            unwrapped = Unwrapped(source.text, self.language)
            for span in chain(passages(unwrapped.text, self.language), [None]):
                yield _Passage(source, unwrapped, span)

    def _warn_of_other_language(self, source: Text) -> None:
        """Warn once, since an empty result would otherwise look like a text with no pair."""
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

    def _predict(
        self, queue: Iterator[_Passage], progress: Progress
    ) -> Iterator[tuple[_Passage, list[CausalPair]]]:
        done = 0
        progress("sentences", done, 0)
        while chunk := list(islice(queue, CHUNK_PASSAGES)):
            texts = [
                Text(str(index), unwrapped.text[span[0] : span[1]])
                for index, (_, unwrapped, span) in enumerate(chunk)
                if span
            ]
            predictions = self.adapter.predict(texts) if texts else []
            progress("sentences", done := done + len(texts), 0)
            by_id = {
                text.id: [self._finished(pair, text.text) for pair in pairs]
                for text, pairs in zip(texts, predictions, strict=True)
            }
            yield from ((passage, by_id.get(str(i), [])) for i, passage in enumerate(chunk))

    def _finished(self, pair: CausalPair, text: str) -> CausalPair:
        """Calibrate a pair's confidence, and widen its triggers from tokens to words."""
        cause, effect = (with_trigger_word(event, text) for event in pair.events)
        if self.calibration is None or pair.score is None:
            return CausalPair(cause, effect, pair.score)
        return CausalPair(cause, effect, self.calibration(pair.score))


def _merge(found: list[tuple[Offsets, list[CausalPair]]]) -> tuple[CausalPair, ...]:
    """Merge the pairs of a text's passages, with offsets that refer to the whole text."""
    shifted = [
        ((start, end), [pair.within(-start, end - start) for pair in pairs])
        for (start, end), pairs in found
    ]
    overlaps = (
        [*earlier, *later]
        for ((_, end), earlier), ((start, _), later) in pairwise(shifted)
        if start < end
    )
    return tuple(without_repeats((pair for _, pairs in shifted for pair in pairs), overlaps))
