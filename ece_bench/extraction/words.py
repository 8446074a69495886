"""Cutting text with no spaces into words."""

import rjieba


def jieba_words(text: str, *, hmm: bool = True) -> list[tuple[str, int, int]]:
    """Return each word with its offsets. With `hmm`, words outside the dictionary are guessed."""
    return rjieba.tokenize(text.encode(errors="replace").decode(), hmm=hmm)  # No lone surrogates.
