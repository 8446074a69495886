"""A profile's tokenizer, features and encoders. Only this module branches on the encoder's kind."""

import time
from collections.abc import Sequence

from ece_bench.adapter import Context
from ece_bench.nn.alignment import Aligner
from ece_bench.nn.encoder import Encoder, Needs
from ece_bench.nn.feature_cache import cached_features
from ece_bench.nn.finetuned_encoder import FinetunedEncoder
from ece_bench.nn.frozen import FrozenEncoder
from ece_bench.nn.instances import Instance
from ece_bench.nn.memory import keep_freed_memory
from ece_bench.nn.precision import compute_dtype
from ece_bench.nn.pretrained import Pretrained
from ece_bench.nn.small_encoder import SmallEncoder
from ece_bench.nn.tokens import hashed_tokenizer, pretrained_tokenizer


class Backbone:
    def __init__(self, context: Context) -> None:
        keep_freed_memory()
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
            # The other half is left for a prefix of type names.
            window = min(window, self.pretrained.positions // 2)
            if settings.kind == "frozen":
                self.frozen = FrozenEncoder(
                    self.pretrained, settings.layers, self.dtype, context.device
                )
        self.aligner = Aligner(tokenize, context.labels, window)

    @property
    def identity(self) -> dict[str, str]:
        """What trained weights rely on but do not hold."""
        identity = {}
        if self.pretrained:
            identity["vocabulary"] = self.pretrained.vocabulary_digest
        if self.frozen:
            identity["weights"] = self.frozen.weights_digest
        return identity

    def encoder(self, needs: Needs) -> Encoder:
        names = [self.aligner.tokenize(name).ids for name in self.context.labels.types]
        if self.pretrained and not self.frozen:
            return FinetunedEncoder(self.pretrained, needs, names, self.aligner.window)
        feature_width = self.pretrained.config.hidden_size if self.pretrained else None
        return SmallEncoder(self.settings, needs, names, feature_width)

    def add_features(self, instances: Sequence[Instance]) -> None:
        if not self.frozen:
            return
        texts = [instance.ids for instance in instances]
        if self.context.cache_dir is None:
            features = self.frozen(texts)
        else:
            started = time.process_time()
            folder = self.context.cache_dir / "features"
            features = cached_features(
                texts, self.frozen, self.frozen.key, folder, self.context.progress
            )
            self.cache_core_seconds += time.process_time() - started
        for instance, rows in zip(instances, features, strict=True):
            instance.features = rows
