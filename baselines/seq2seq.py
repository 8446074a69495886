"""A text-to-text baseline: a pretrained encoder-decoder, fine-tuned to write out a text's pairs.

This is plain fine-tuning with greedy decoding. It is not ICE (Liu et al., 2023).
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from pydantic import Field, PositiveFloat

from ece_bench.adapter import AnswerCounts, BaseAdapter, Context, FitSummary
from ece_bench.errors import InputError
from ece_bench.helpers.hub import DEFAULT_ENCODER_DECODER, encoder_decoder_parameters
from ece_bench.metrics import count_texts, summarise
from ece_bench.metrics.validation import arguments_of, with_offsets
from ece_bench.nn.encoders.backbone import MAX_UNKNOWN_SHARE, VOCABULARY_SAMPLE
from ece_bench.nn.precision import compute_dtype
from ece_bench.nn.training import seed_torch, train_module
from ece_bench.nn.training_state import precisions_so_far
from ece_bench.schema import CausalPair, Event, Example, Text, without_repeats
from ece_bench.settings import Settings

from .components.encoder_decoder import EncoderDecoder, Sample
from .components.linearisation import Linearisation

STATE_FILE = "seq2seq.json"
# An output may be this many times as long as the longest training target.
OUTPUT_MARGIN = 1.25
# Training batches hold inputs whose lengths round up to the same multiple of this.
LENGTH_STEP = 4


class Seq2SeqConfig(Settings):
    """The settings of `seq2seq`. The rest of the recipe is the profile's `training`."""

    # A Hugging Face name or folder. It takes the place of the profile's encoder.
    model: Annotated[str, Field(min_length=1)] = DEFAULT_ENCODER_DECODER
    # The right rate depends on the pretrained model, so the profile's is not used.
    learning_rate: PositiveFloat = 5e-4
    # Embeddings are much of a small or multilingual model, and copying needs no new ones.
    train_embeddings: bool = False
    # Longer texts are read in overlapping windows of at most this many tokens.
    window: Annotated[int, Field(ge=32)] = 512

    @property
    def source(self) -> str:
        """What to load: `model`, with a folder's ~ expanded."""
        folder = Path(self.model).expanduser()
        return str(folder) if folder.is_dir() else self.model


class _State(Settings):
    output_limit: int
    summary: FitSummary


class Seq2Seq(BaseAdapter):
    """Fine-tunes an encoder-decoder on the lines of `Linearisation`."""

    Config = Seq2SeqConfig
    config: Seq2SeqConfig

    @staticmethod
    def memory_gb(config: Seq2SeqConfig) -> float:
        """Weights, gradients, two moments, the average, the best epoch and a copy being saved."""
        return 2.5 + 7 * 4 * encoder_decoder_parameters(config.source) / 2**30

    def fit(self, train: Sequence[Example], dev: Sequence[Example]) -> None:
        if not any(example.pairs for example in train):
            raise InputError("No training text holds a causal pair, so there is nothing to learn.")
        seed_torch(self.context.seed, 0, 0)
        self._open(self.config.source)
        self._check_can_read([example.text for example in train])
        if not self.config.train_embeddings:
            self.network.freeze_embeddings()
        samples = [sample for example in train for sample in self._samples(example)]
        longest = max(len(sample.target) for sample in samples)
        self.output_limit = min(round(OUTPUT_MARGIN * longest), self.network.positions - 1)

        def dev_f1() -> float:
            predicted = self.predict([example.unlabelled() for example in dev])
            counts = count_texts([example.pairs for example in dev], predicted)
            return summarise(counts)[self.context.main_metric]["f1"]

        model, context = self.network.model, self._training_context()
        precisions = precisions_so_far(str(self.dtype).removeprefix("torch."), context.work_dir)
        curve, resumed_seconds = train_module(
            model, samples, self.network.loss, dev_f1, context, length_step=LENGTH_STEP
        )
        source = Path(self.config.source)
        self.summary = FitSummary(
            base_model=f"{source.resolve().name if source.is_dir() else source}, fine-tuned",
            parameters=model.num_parameters(),
            trained_parameters=model.num_parameters(only_trainable=True),
            precision=precisions,
            curve=tuple(curve),
            resumed_core_seconds=resumed_seconds,
        )

    def predict(self, texts: Sequence[Text]) -> list[list[CausalPair]]:
        windows = [
            (number, start, text.text[start:end], ids)
            for number, text in enumerate(texts)
            if text.text.strip()
            for start, end, ids in self._windows(text.text, 0, len(text.text))
        ]
        lines = self.network.generate([ids for *_, ids in windows], self.output_limit, self.dtype)
        found: list[list[list[CausalPair]]] = [[] for _ in texts]
        unparsed = 0
        for (number, start, window, _), line in zip(windows, lines, strict=True):
            pairs = self.format.parse(line, window)
            unparsed += pairs is None
            placed = with_offsets(pairs or [], window)
            found[number].append([pair.within(-start, len(window)) for pair in placed])
        self.answer_counts = AnswerCounts(unparsed=unparsed)
        return [_merged(by_window) for by_window in found]

    def save(self, folder: Path) -> None:
        self.network.save(folder)
        state = _State(output_limit=self.output_limit, summary=self.summary)
        (folder / STATE_FILE).write_text(state.model_dump_json(), encoding="utf-8")

    def load(self, folder: Path) -> None:
        state = _State.model_validate_json((folder / STATE_FILE).read_bytes())
        self.output_limit, self.summary = state.output_limit, state.summary
        self._open(str(folder))

    def _open(self, source: str) -> None:
        self.network = network = EncoderDecoder(source, self.context.device)
        self.dtype = compute_dtype(self.context.profile.training.precision, self.context.device)
        self.format = Linearisation(
            self.context.labels, lambda string: network.decode(network.encode(string))
        )

    def _check_can_read(self, texts: Sequence[str]) -> None:
        name = self.config.model
        if missing := self.format.missing_symbols():
            raise InputError(
                f"The tokenizer of {name} cannot write {' '.join(missing)}, which the output "
                "needs. If that is a folder, check that it holds the tokenizer's files."
            )
        sample = "".join("".join(texts[:: max(len(texts) // VOCABULARY_SAMPLE, 1)]).split())
        unknown = sum(map(self.format.is_unknown, sample)) / max(len(sample), 1)
        if unknown > MAX_UNKNOWN_SHARE:
            raise InputError(
                f"The vocabulary of {name} has no token for {unknown:.0%} of the training texts' "
                "characters. Name a model made for their language, such as "
                "--set seq2seq.model=google/mt5-base."
            )

    def _training_context(self) -> Context:
        profile = self.context.profile
        changes = {"learning_rate": self.config.learning_rate, "members": 1}
        training = profile.training.model_copy(update=changes)
        return replace(self.context, profile=profile.model_copy(update={"training": training}))

    def _windows(self, text: str, start: int, end: int) -> Iterator[tuple[int, int, list[int]]]:
        """Yield the start, end and token ids of overlapping windows that cover `[start:end]`."""
        ids = self.network.encode(self.format.escape(text[start:end]))
        limit = min(self.config.window, self.network.positions)
        if len(ids) <= limit or end - start == 1:
            yield start, end, ids
            return
        size = max(int(0.9 * (end - start) * limit / len(ids)), 1)
        for first in (*range(start, end - size, max(size // 2, 1)), end - size):
            yield from self._windows(text, first, first + size)

    def _samples(self, example: Example) -> Iterator[Sample]:
        """One sample for each window. A pair goes to the windows with most of its arguments."""
        text = example.text
        windows = list(self._windows(text, 0, len(text)))
        targets: list[list[CausalPair]] = [[] for _ in windows]
        for pair in with_offsets(example.pairs, text):
            parts = [_placed_only(pair.within(start, end)) for start, end, _ in windows]
            most = max(len(part.argument_strings) for part in parts)
            for pairs, part in zip(targets, parts, strict=True):
                if len(part.argument_strings) == most:
                    pairs.append(part)
        for (start, end, ids), pairs in zip(windows, targets, strict=True):
            pairs.sort(key=lambda pair: [argument.start for argument in arguments_of([pair])])
            line = self.format.write(pairs, text[start:end])
            yield Sample(ids, self.network.encode(line, is_target=True)[: self.network.positions])


def _placed_only(pair: CausalPair) -> CausalPair:
    """Drop the arguments that the model cannot see, and put the others in the text's order."""

    def event(e: Event) -> Event:
        placed = (argument for argument in e.arguments if argument.start is not None)
        return Event(e.type, tuple(sorted(placed, key=lambda argument: argument.start or 0)))

    return CausalPair(event(pair.cause), event(pair.effect))


def _merged(by_window: list[list[CausalPair]]) -> list[CausalPair]:
    pairs = [pair for pairs in by_window for pair in pairs]
    return without_repeats(pairs, [pairs] if len(by_window) > 1 else [])
