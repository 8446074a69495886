"""The simplest baseline: logistic regression over n-grams, using only scikit-learn.

One set of classifiers predicts cause and effect types from the whole text; another tags each token
with sides and roles from its context. The tags do not depend on the types, so all pairs of a
text share their arguments.
"""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import groupby, product
from pathlib import Path

import numpy as np
from pydantic import PositiveFloat, PositiveInt
from safetensors.numpy import load_file, save_file
from scipy.sparse import csr_matrix
from scipy.special import expit
from sklearn.feature_extraction import FeatureHasher
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression

from ece_bench.adapter import BaseAdapter, FitSummary
from ece_bench.metrics.thresholds import tune_thresholds
from ece_bench.schema import CAUSE, EFFECT, SIDES, Argument, CausalPair, Event, Example, Text
from ece_bench.settings import Settings

TOKEN = {"character": re.compile(r"\S"), "word": re.compile(r"\w+|\S")}
# A token's features: the n-grams that run between these offsets from it.
CONTEXT_OFFSETS = [(start, start + n) for n in (1, 2, 3) for start in range(-3, 5 - n)]
CONSTANT_LOGIT = 20.0  # The size of the logit of a label that is constant in training.

# For one text: P(type) [side, type], and P(tag) [token, side, role].
Probabilities = tuple[np.ndarray, np.ndarray]


class LinearConfig(Settings):
    """The settings of the linear model."""

    # Inverse regularisation strengths, and the sizes of the hashed feature spaces.
    type_c: PositiveFloat = 5.0
    tag_c: PositiveFloat = 0.3
    text_features: PositiveInt = 2**16
    token_features: PositiveInt = 2**19
    # The class weight of positive examples, which are rare.
    positive_weight: PositiveFloat = 5.0


class Linear(BaseAdapter):
    """Logistic regression for each side's event types and each token's roles."""

    Config = LinearConfig
    version = "3"

    def fit(self, train: Sequence[Example], dev: Sequence[Example]) -> None:
        self.unit = self._unit(self.context.profile.encoder.unit)
        types = self.context.labels.types
        has_type = np.zeros((len(train), len(SIDES), len(types)), bool)
        for row, example in enumerate(train):
            for pair, side in product(example.pairs, SIDES):
                has_type[row, side, types.index(pair.events[side].type)] = True
        self.type_pairs = sorted(
            {
                (types.index(p.cause.type), types.index(p.effect.type))
                for e in train
                for p in e.pairs
            }
        )
        counts, tokens = self._features([example.text for example in train])
        self.weights = {"idf": TfidfTransformer().fit(counts).idf_.astype(np.float32)}
        has_tag = np.concatenate([self._tags(example) for example in train])
        self._fit_each("type", self._tf_idf(counts), has_type, self.config.type_c)
        self._fit_each("tag", tokens, has_tag, self.config.tag_c)
        self.thresholds = self._best_thresholds(dev)
        size = sum(weights.size for weights in self.weights.values())
        self.summary = FitSummary(
            parameters=size, trained_parameters=size, thresholds=self.thresholds
        )

    def predict(self, texts: Sequence[Text]) -> list[list[CausalPair]]:
        strings = [text.text for text in texts]
        return [
            self._decode(text, probabilities, **self.thresholds)
            for text, probabilities in zip(strings, self._probabilities(strings), strict=True)
        ]

    def save(self, folder: Path) -> None:
        save_file(self.weights, folder / "linear.safetensors")
        state = {"type_pairs": self.type_pairs, "thresholds": self.thresholds, "unit": self.unit}
        (folder / "linear.json").write_text(json.dumps(state), encoding="utf-8")

    def load(self, folder: Path) -> None:
        self.weights = load_file(folder / "linear.safetensors")
        state = json.loads((folder / "linear.json").read_bytes())
        self.type_pairs, self.thresholds = state["type_pairs"], state["thresholds"]
        self.unit = self._unit(state.get("unit"))

    def _unit(self, wanted: str | None) -> str:
        """Text without spaces has no words to find, so it is always read by character."""
        return "character" if self.context.language == "zh" else wanted or "word"

    def _spans(self, text: str) -> list[tuple[int, int]]:
        return [match.span() for match in TOKEN[self.unit].finditer(text)]

    def _features(self, texts: Sequence[str]) -> tuple[csr_matrix, csr_matrix]:
        """Return n-gram counts [texts, features] and context features [tokens, features]."""
        words = [[text[start:end].lower() for start, end in self._spans(text)] for text in texts]
        text_hasher, token_hasher = (
            FeatureHasher(size, input_type="string", alternate_sign=False)
            for size in (self.config.text_features, self.config.token_features)
        )
        # The hasher rejects empty input, so `_context_features` adds a blank first row.
        tokens = token_hasher.transform(_context_features(words))[1:]
        return text_hasher.transform(map(_ngrams, words)), tokens

    def _tf_idf(self, counts: csr_matrix) -> csr_matrix:
        weighting = TfidfTransformer(sublinear_tf=True)
        weighting.idf_ = self.weights["idf"]
        return weighting.transform(counts)

    def _tags(self, example: Example) -> np.ndarray:
        roles = self.context.labels.roles
        starts, ends = np.array(self._spans(example.text), int).reshape(-1, 2).T
        tags = np.zeros((len(starts), len(SIDES), len(roles)), bool)
        for pair, side in product(example.pairs, SIDES):
            for argument in pair.events[side].arguments:
                if argument.start is not None and argument.end is not None:
                    inside = (ends > argument.start) & (starts < argument.end)
                    tags[inside, side, roles.index(argument.role)] = True
        return tags

    def _fit_each(self, name: str, features: csr_matrix, targets: np.ndarray, c: float) -> None:
        """Fit one binary classifier for each label of `targets` [rows, side, label]."""
        columns = targets.reshape(len(targets), len(SIDES) * targets.shape[2]).T
        weights = np.zeros((features.shape[1], len(columns)), np.float32)
        bias = np.where(columns.any(axis=1), CONSTANT_LOGIT, -CONSTANT_LOGIT).astype(np.float32)
        classifier = LogisticRegression(
            alpha=1 / c, class_weight={True: self.config.positive_weight}, solver="newton-cg"
        )
        # A feature that never occurs keeps a weight of zero, and would only slow the solver.
        used = np.unique(features.indices)
        features = features[:, used]
        for index, column in enumerate(columns):
            if column.any() and not column.all():
                classifier.fit(features, column)
                weights[used, index], bias[index] = classifier.coef_[0], classifier.intercept_[0]
            self.context.progress(f"{name} classifiers", index + 1, len(columns))
        self.weights |= {name: weights, f"{name}_bias": bias}

    def _probabilities(self, texts: Sequence[str]) -> list[Probabilities]:
        if not texts:
            return []

        def classify(name: str, features: csr_matrix) -> np.ndarray:
            logits = features.astype(np.float32) @ self.weights[name] + self.weights[f"{name}_bias"]
            return expit(logits).reshape(len(logits), len(SIDES), logits.shape[1] // len(SIDES))

        counts, tokens = self._features(texts)
        ends = np.cumsum([len(self._spans(text)) for text in texts])
        tags = np.split(classify("tag", tokens), ends[:-1])
        return list(zip(classify("type", self._tf_idf(counts)), tags, strict=True))

    def _decode(
        self, text: str, probabilities: Probabilities, pair: float, argument: float
    ) -> list[CausalPair]:
        """Score each type pair seen in training by the geometric mean of its two types."""
        p_type, p_tag = probabilities
        causes, effects = np.array(self.type_pairs, int).reshape(-1, 2).T
        scores = np.sqrt(p_type[CAUSE, causes] * p_type[EFFECT, effects])
        kept = np.flatnonzero(scores >= pair)
        if not (len(kept) and len(p_tag)):
            return []
        cause_arguments, effect_arguments = (
            self._arguments(text, p_tag[:, side] >= argument) for side in SIDES
        )
        types = self.context.labels.types
        return [
            CausalPair(
                Event(types[causes[k]], cause_arguments),
                Event(types[effects[k]], effect_arguments),
                float(scores[k]),
            )
            for k in kept
        ]

    def _arguments(self, text: str, tagged: np.ndarray) -> tuple[Argument, ...]:
        """Each run of tagged tokens [token, role] is an argument; a repeated string counts once."""
        spans = self._spans(text)
        arguments: dict[tuple[str, str], Argument] = {}
        for role, column in zip(self.context.labels.roles, tagged.T, strict=True):
            for _, run in groupby(enumerate(np.flatnonzero(column)), lambda at: at[1] - at[0]):
                tokens = [token for _, token in run]
                start, end = spans[tokens[0]][0], spans[tokens[-1]][1]
                arguments.setdefault(
                    (role, text[start:end]), Argument(role, text[start:end], start, end)
                )
        return tuple(arguments.values())

    def _best_thresholds(self, dev: Sequence[Example]) -> dict[str, float]:
        texts = [example.text for example in dev]
        scored = list(zip(texts, self._probabilities(texts), strict=True))
        return tune_thresholds(
            lambda thresholds: [self._decode(text, p, **thresholds) for text, p in scored],
            dev,
            ("argument", "pair"),
            self.context.profile.training.thresholds,
            self.context.main_metric,
        )[1]


def _ngrams(words: list[str]) -> Iterator[str]:
    """Yield each n-gram, and a copy marked with its half of the text: causes often come first."""
    for n in (1, 2, 3):
        for start in range(len(words) - n + 1):
            ngram = " ".join(words[start : start + n])
            yield ngram
            yield f"{2 * start // len(words)}|{ngram}"


def _context_features(texts: list[list[str]]) -> Iterator[list[str]]:
    yield []
    for words in texts:
        padded = ["", "", "", *words, "", "", ""]
        for at in range(3, len(words) + 3):
            features = [f"{a}|{' '.join(padded[at + a : at + b])}" for a, b in CONTEXT_OFFSETS]
            yield [*features, f"tenth {10 * (at - 3) // len(words)}"]
