"""A Hugging Face encoder-decoder: loading it, its loss, and greedy generation."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from ece_bench.errors import InputError
from ece_bench.nn.batching import inference_order, padded
from ece_bench.nn.encoders.pretrained import Pretrained, quiet_loading
from ece_bench.nn.precision import autocast
from ece_bench.nn.speedups import integer_dropout

# The label that transformers leaves out of the loss.
IGNORED = -100
# Generation pads its inputs to a multiple of the first, and batches up to this many tokens.
GENERATION_STEP, GENERATION_TOKENS = 8, 2048


@dataclass(frozen=True)
class Sample:
    """The token ids of one input and its target. Its length is the input's."""

    source: list[int]
    target: list[int]

    def __len__(self) -> int:
        return len(self.source)


class EncoderDecoder(Pretrained):
    """A model such as T5 or BART with its tokenizer, by Hub name or folder."""

    def __init__(self, name: str, device: str) -> None:
        from transformers import AutoConfig, AutoTokenizer

        self.name, self.device = name, device
        self.config = self._load(AutoConfig.from_pretrained)
        if not self.config.is_encoder_decoder:
            kind = self.config.model_type
            raise self._error(f"it is not an encoder-decoder ({kind}). Use one such as T5 or BART.")
        # A text that holds "</s>" must not end the input there.
        self.tokenizer = self._load(AutoTokenizer.from_pretrained, split_special_tokens=True)
        self.model = self.load_model().to(device)

    def load_model(self) -> Any:
        """Load a float32 copy of the model, set to decode greedily. Missing weights are errors."""
        from transformers import AutoModelForSeq2SeqLM, GenerationConfig

        model = self._load_weights(AutoModelForSeq2SeqLM)
        target = self.encode("0", is_target=True)
        start = getattr(self.config, "decoder_start_token_id", None)
        if hasattr(model, "prepare_decoder_input_ids_from_labels"):  # mBART's start is a language.
            start = int(model.prepare_decoder_input_ids_from_labels(torch.tensor([target]))[0, 0])
        # The model's own settings are for another task: BART's forbid a repeated trigram.
        model.generation_config = GenerationConfig(
            decoder_start_token_id=start,
            eos_token_id=target[-1],
            pad_token_id=self.tokenizer.pad_token_id,
        )
        # A weight that is never saved, such as Marian's sinusoids, must not be trained either.
        for name, weight in model.named_parameters():
            weight.requires_grad_(name not in (model._keys_to_ignore_on_save or ()))
        for parent in list(model.modules()):
            for name, child in parent.named_children():
                if isinstance(child, nn.Dropout):
                    setattr(parent, name, _Dropout(child.p))
        return model

    @property
    def positions(self) -> int:
        """The longest input or output, special tokens included. T5 states none."""
        return getattr(self.config, "max_position_embeddings", None) or 2**31

    def encode(self, string: str, *, is_target: bool = False) -> list[int]:
        """Return the token ids of an input or a target, with their special tokens."""
        side = "text_target" if is_target else "text"
        ids = self.tokenizer(**{side: string}, verbose=False)["input_ids"]
        # A target needs a token that ends it, and not every tokenizer adds one.
        if is_target and ids[-1] not in self.tokenizer.all_special_ids:
            ids.append(self.tokenizer.eos_token_id)
        return ids

    def decode(self, ids: Sequence[int]) -> str:
        """Return the string of `ids`, without special and unknown tokens."""
        return self.tokenizer.decode(
            ids, skip_special_tokens=True, clean_up_tokenization_spaces=False
        )

    def freeze_embeddings(self) -> None:
        """Leave the token embeddings and the output layer out of training."""
        self.model.get_input_embeddings().requires_grad_(False)
        self.model.get_output_embeddings().requires_grad_(False)

    def loss(self, samples: Sequence[Sample]) -> Tensor:
        """Return the cross-entropy, summed over the tokens of all targets."""
        samples = sorted(samples, key=lambda sample: len(sample.target))
        inputs = self._inputs([sample.source for sample in samples])
        encoded = self.model.get_encoder()(**inputs)
        # Texts with no pair have very short targets, which are not padded to the others' length.
        shortest, losses = len(samples[0].target), []
        for _, group in groupby(range(len(samples)), lambda n: len(samples[n].target) == shortest):
            numbers = list(group)
            rows, targets = slice(numbers[0], numbers[-1] + 1), [samples[n].target for n in numbers]
            mean = self.model(
                encoder_outputs=type(encoded)(last_hidden_state=encoded.last_hidden_state[rows]),
                attention_mask=inputs["attention_mask"][rows],
                labels=self._pad(targets, IGNORED),
                use_cache=False,
            ).loss
            losses.append(mean * sum(map(len, targets)))
        return torch.stack(losses).sum()

    @torch.no_grad()
    def generate(self, sources: Sequence[list[int]], limit: int, dtype: torch.dtype) -> list[str]:
        """Return the greedy output for each of `sources`, cut at `limit` tokens."""
        self.model.eval()
        outputs = [""] * len(sources)
        lengths = [len(source) for source in sources]
        with autocast(dtype, self.device):
            for batch in inference_order(lengths, GENERATION_TOKENS, GENERATION_STEP):
                inputs = self._inputs([sources[index] for index in batch], GENERATION_STEP)
                generated = self.model.generate(**inputs, max_new_tokens=limit)
                for index, ids in zip(batch, generated.tolist(), strict=True):
                    outputs[index] = self.decode(ids)
        return outputs

    def save(self, folder: Path) -> None:
        """Write the model and its tokenizer in the Hub's layout."""
        with quiet_loading():
            self.model.save_pretrained(folder)
            self.tokenizer.save_pretrained(folder)

    def _inputs(self, sources: Sequence[list[int]], step: int = 1) -> dict[str, Tensor]:
        return {
            "input_ids": self._pad(sources, self.tokenizer.pad_token_id, step),
            "attention_mask": self._pad([[1] * len(source) for source in sources], 0, step),
        }

    def _pad(self, rows: Sequence[list[int]], filler: int, step: int = 1) -> Tensor:
        length = min(padded(max(map(len, rows)), step), self.positions)
        return torch.tensor([row + [filler] * (length - len(row)) for row in rows]).to(self.device)

    def _error(self, cause: str) -> InputError:
        advice = cause.replace("encoder.name=", "model=")
        return InputError(f"Cannot load the model {self.name!r}: {advice}")


class _Dropout(nn.Dropout):
    """Dropout that is several times as fast as torch's on a CPU."""

    def forward(self, vectors: Tensor) -> Tensor:
        if vectors.is_cuda or not self.training:
            return super().forward(vectors)
        return integer_dropout(vectors, self.p, torch.int16)
