"""Opening text files: gzip, encoding detection and the size limit."""

import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TextIO

from charset_normalizer import from_bytes

from ece_bench.errors import InputError

# In order of preference, each with the codec that drops its byte-order mark.
ENCODINGS = {"utf_8": "utf-8-sig", "utf_16": "utf-16", "gb18030": "gb18030"}
MAX_FILE_CHARACTERS = 500_000_000
# The encoding is detected from this many bytes; fewer for a pipe, which may be slow to fill.
FILE_SAMPLE, STDIN_SAMPLE = 1 << 22, 1 << 16

# A path, or None for standard input.
Source = str | Path | None


def source_name(path: Source) -> str:
    """Return the name of a source for messages."""
    return "standard input" if path is None else str(path)


@contextmanager
def open_text(path: Source) -> Iterator[TextIO]:
    """Open a file, gzipped or not, or standard input. Every line ending reads as `\\n`."""
    name = source_name(path)
    size = STDIN_SAMPLE if path is None else FILE_SAMPLE
    try:
        with ExitStack() as stack:
            raw: Any = sys.stdin.buffer
            if path is not None:
                raw = stack.enter_context(Path(path).open("rb"))
                if raw.peek(2).startswith(b"\x1f\x8b"):
                    raw = stack.enter_context(gzip.open(raw))
            buffered = io.BufferedReader(raw, size)
            stack.callback(buffered.detach)
            text = io.TextIOWrapper(buffered, _detect_encoding(buffered.peek(), size, name))
            stack.callback(text.detach)
            yield text
    except UnicodeError:
        raise _not_text(name) from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise InputError(f"{name}: the gzip file is truncated or damaged.") from None
    except OSError as error:
        raise InputError(f"{name}: {error.strerror or error}.") from None


def _detect_encoding(sample: bytes, size: int, name: str) -> str:
    if len(sample) == size:  # End the sample on a whole character.
        sample = sample[: max(sample.rfind(b"\n"), sample.rfind(b",")) + 1]
        sample += b"\0" * (len(sample) % 2)
    # With no threshold, any text that decodes is accepted, even if it does not look like prose.
    matches = from_bytes(sample, cp_isolation=list(ENCODINGS), threshold=float("inf"), steps=1)
    possible = {encoding for match in matches for encoding in match.could_be_from_charset}
    for encoding, codec in ENCODINGS.items():
        if encoding in possible:
            return codec
    raise _not_text(name)


def _not_text(name: str) -> InputError:
    return InputError(
        f"{name}: not text in UTF-8, UTF-16 (with a byte-order mark) or GB18030. "
        "The file is binary, truncated or in another encoding; save it as UTF-8."
    )


def clean_text(text: str, path: Source) -> str:
    """Refuse binary data, and strip a leading byte-order mark (concatenated files have several)."""
    if "\0" in text:
        raise _not_text(source_name(path))
    return text.lstrip("\ufeff")


def read_rest(stream: TextIO, path: Source) -> str:
    """Read to the end of `stream`, up to the size limit."""
    blocks, length = [], 0
    while block := stream.read(1 << 20):
        length += len(block)
        if length > MAX_FILE_CHARACTERS:
            raise InputError(
                f"{source_name(path)}: over the limit of {MAX_FILE_CHARACTERS:,} characters."
            )
        blocks.append(block)
    return clean_text("".join(blocks), path)


def read_text(path: str | Path) -> str:
    """Read a whole file in any supported encoding."""
    with open_text(path) as stream:
        return read_rest(stream, path)
