"""Tokenizers that keep each token's character offsets in the original text."""

import re
import zlib
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, NamedTuple

HASH_BUCKETS = 8192
_WORD = re.compile(r"\w+|[^\w\s]")
_SURROGATE = re.compile("[\ud800-\udfff]")


class Tokens(NamedTuple):
    """A text's token ids, with each token's character offsets (end exclusive)."""

    ids: list[int]
    starts: list[int]
    ends: list[int]


Tokenize = Callable[[str], Tokens]


def hashed_tokenizer(unit: str | None) -> Tokenize:
    """Return a tokenizer that hashes characters or words to ids, so it needs no vocabulary."""

    def bucket(token: str) -> int:
        return zlib.crc32(token.lower().encode(errors="replace")) % HASH_BUCKETS

    def words(text: str) -> Tokens:
        matches = list(_WORD.finditer(text))
        return Tokens(
            [bucket(word[0]) for word in matches],
            [word.start() for word in matches],
            [word.end() for word in matches],
        )

    return _by_character(bucket) if unit == "character" else words


def pretrained_tokenizer(tokenizer: Any, unit: str | None) -> Tokenize:
    """Wrap a Hugging Face tokenizer to give one token per character or per word piece."""

    def word_pieces(text: str) -> Tokens:
        pieces = tokenizer(
            _SURROGATE.sub("\ufffd", text),
            add_special_tokens=False,
            split_special_tokens=True,
            return_offsets_mapping=True,
            verbose=False,
        )
        offsets = pieces["offset_mapping"]
        # SentencePiece counts the space before a word as part of it.
        starts = [end - len(text[start:end].lstrip()) for start, end in offsets]
        return Tokens(pieces["input_ids"], starts, [end for _, end in offsets])

    def look_up(character: str) -> int:
        # Lower-cased because the Chinese vocabulary has no capitals.
        ids = word_pieces(character.lower()).ids
        return ids[-1] if ids else tokenizer.unk_token_id

    return _by_character(look_up) if unit == "character" else word_pieces


def unknown_share(tokenizer: Any, unit: str | None, texts: Iterable[str]) -> float:
    """Return the share of non-space characters that the tokenizer cannot represent."""

    @cache
    def is_unknown(token: int) -> bool:
        # With one token per character, a byte-level vocabulary keeps only the last byte.
        is_fragment = unit == "character" and "\ufffd" in tokenizer.decode([token])
        return token == tokenizer.unk_token_id or is_fragment

    tokenize = pretrained_tokenizer(tokenizer, unit)
    unknown = total = 0
    for text in texts:
        total += len("".join(text.split()))
        for token, start, end in zip(*tokenize(text), strict=True):
            unknown += len(text[start:end].strip()) if is_unknown(token) else 0
    return unknown / max(total, 1)


def _by_character(look_up: Callable[[str], int]) -> Tokenize:
    cached = cache(look_up)
    return lambda text: Tokens(
        [cached(character) for character in text],
        list(range(len(text))),
        list(range(1, len(text) + 1)),
    )
