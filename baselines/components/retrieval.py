"""Finding the training examples that are most like a text, for a few-shot prompt."""

from collections.abc import Sequence

import numpy as np

from ece_bench.data.language import words
from ece_bench.schema import Example

# Texts are compared with train this many at a time, to bound the memory.
CHUNK = 256


class Retriever:
    """Ranks examples by the cosine of TF-IDF vectors over words and pairs of words."""

    def __init__(self, examples: Sequence[Example]) -> None:
        # Imported here because it takes seconds, and a zero-shot run does not need it.
        from sklearn.feature_extraction.text import TfidfVectorizer

        self.examples = examples
        self._vectoriser = TfidfVectorizer(
            tokenizer=words, token_pattern=None, ngram_range=(1, 2), sublinear_tf=True
        )
        self._vectors = self._vectoriser.fit_transform([e.text for e in examples]).T.tocsr()

    def nearest(self, texts: Sequence[str], count: int) -> list[list[Example]]:
        """Return each text's `count` most similar examples, the most similar last."""
        found = []
        for first in range(0, len(texts), CHUNK):
            similarity = self._vectoriser.transform(texts[first : first + CHUNK]) @ self._vectors
            best = np.argsort(-similarity.toarray(), axis=1, kind="stable")[:, :count]
            found += [[self.examples[index] for index in row[::-1]] for row in best]
        return found
