"""A profile's tokenizer, features and encoders. Only this module branches on the encoder's kind."""

import time
from collections.abc import Sequence

from ece_bench.adapter import Context
from ece_bench.config.profile import DEFAULT_WINDOW
from ece_bench.errors import InputError
from ece_bench.helpers.hub import MULTILINGUAL_ENCODER
from ece_bench.nn.alignment import Aligner
from ece_bench.nn.encoders.base import Encoder, EncoderOptions
from ece_bench.nn.encoders.feature_cache import cached_features
from ece_bench.nn.encoders.finetuned import FinetunedEncoder
from ece_bench.nn.encoders.frozen import FrozenEncoder
from ece_bench.nn.encoders.pretrained import Pretrained
from ece_bench.nn.encoders.small import SmallEncoder
from ece_bench.nn.instances import Instance
from ece_bench.nn.precision import compute_dtype
from ece_bench.nn.tokens import hashed_tokenizer, pretrained_tokenizer, unknown_share

# The vocabulary is checked on about this many training texts.
VOCABULARY_SAMPLE = 500
MAX_UNKNOWN_SHARE = 0.2


class Backbone:
    """Holds the profile's tokenizer and pretrained model, and builds its encoders."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.settings = settings = context.profile.encoder
        self.dtype = compute_dtype(context.profile.training.precision, context.device)
        self.precision = str(self.dtype).removeprefix("torch.")
        self.cache_core_seconds = 0.0
        self.pretrained = self.frozen = None
        tokenize, window = hashed_tokenizer(settings.unit), settings.window
        if settings.kind != "scratch":
            self.pretrained = Pretrained(str(settings.name))
            tokenize = pretrained_tokenizer(self.pretrained.tokenizer, settings.unit)
            # Besides the text, a frozen encoder reads [CLS] and [SEP]. A fine-tuned one keeps
            # half of its positions for a prefix of type names.
            positions = self.pretrained.positions
            window = min(window, positions - 2 if settings.kind == "frozen" else positions // 2)
            if settings.kind == "frozen":
                self.frozen = FrozenEncoder(
                    self.pretrained, settings.layers, self.dtype, context.device, settings.int8
                )
        self.aligner = Aligner(tokenize, context.labels, window)

    @property
    def identity(self) -> dict[str, str]:
        """Digests of the vocabulary and frozen weights, which a checkpoint needs but omits."""
        identity = {}
        if self.pretrained:
            identity["vocabulary"] = self.pretrained.vocabulary_digest
        if self.frozen:
            identity["weights"] = self.frozen.weights_digest
        return identity

    def check_can_read(self, texts: Sequence[str]) -> None:
        """Raise InputError if the window is too long, or the vocabulary does not cover `texts`."""
        if not self.pretrained:
            return
        name, wanted = self.pretrained.name, self.settings.window
        if wanted not in (self.aligner.window, DEFAULT_WINDOW):
            raise InputError(
                f"encoder.window is {wanted:,}, but {name} has {self.pretrained.positions:,} "
                f"positions, which leaves room for {self.aligner.window:,} tokens of text."
            )
        sample = texts[:: max(len(texts) // VOCABULARY_SAMPLE, 1)]
        unknown = unknown_share(self.pretrained.tokenizer, self.settings.unit, sample)
        if unknown > MAX_UNKNOWN_SHARE:
            raise InputError(
                f"The vocabulary of {name} has no token for {unknown:.0%} of the training texts' "
                "characters. Name an encoder made for their language with --set encoder.name=NAME"
                + ("." if name == MULTILINGUAL_ENCODER else f", such as {MULTILINGUAL_ENCODER}.")
            )

    def encoder(self, options: EncoderOptions) -> Encoder:
        """Build a new trainable encoder."""
        names = [self.aligner.tokenize(name).ids for name in self.context.labels.types]
        if self.pretrained and not self.frozen:
            return FinetunedEncoder(self.pretrained, options, names, self.aligner.window)
        feature_width = self.pretrained.config.hidden_size if self.pretrained else None
        return SmallEncoder(self.settings, options, names, feature_width)

    def add_features(self, instances: Sequence[Instance]) -> None:
        """Set each instance's `features`, if the profile has a frozen encoder."""
        if not self.frozen:
            return
        texts = [instance.ids for instance in instances]
        if self.context.cache_dir is None:
            features = self.frozen(texts)
        else:
            started = time.process_time()
            folder = self.context.cache_dir / "features"
            features = cached_features(
                texts, self.frozen.encode_for_cache, self.frozen.key, folder, self.context.progress
            )
            self.cache_core_seconds += time.process_time() - started
        for instance, rows in zip(instances, features, strict=True):
            instance.features = rows
