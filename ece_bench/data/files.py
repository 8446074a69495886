"""The one place where bytes become text."""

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
# The encoding is told from this many bytes; a pipe is not kept waiting as long as a file.
FILE_SAMPLE, STDIN_SAMPLE = 1 << 22, 1 << 16

Source = str | Path | None


def source_name(path: Source) -> str:
    return "standard input" if path is None else str(path)


@contextmanager
def open_text(path: Source) -> Iterator[TextIO]:
    """A file, gzipped or not, or standard input for None. Every line ending reads as `\\n`."""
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
            text = io.TextIOWrapper(buffered, _encoding(buffered.peek(), size, name))
            stack.callback(text.detach)
            yield text
    except UnicodeError:
        raise _not_text(name) from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise InputError(f"{name}: the gzip file is truncated or damaged.") from None
    except OSError as error:
        raise InputError(f"{name}: {error.strerror or error}.") from None


def _encoding(sample: bytes, size: int, name: str) -> str:
    if len(sample) == size:  # End the sample on a whole character.
        sample = sample[: max(sample.rfind(b"\n"), sample.rfind(b",")) + 1]
        sample += b"\0" * (len(sample) % 2)
    # No threshold: whether the text looks like prose is beside the point.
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


def checked(text: str, path: Source) -> str:
    """Text just read, less a byte-order mark (joined files have several), unless it is binary."""
    if "\0" in text:
        raise _not_text(source_name(path))
    return text.lstrip("\ufeff")


def read_rest(stream: TextIO, path: Source) -> str:
    blocks, length = [], 0
    while block := stream.read(1 << 20):
        length += len(block)
        if length > MAX_FILE_CHARACTERS:
            raise InputError(
                f"{source_name(path)}: over the limit of {MAX_FILE_CHARACTERS:,} characters."
            )
        blocks.append(block)
    return checked("".join(blocks), path)


def read_text(path: str | Path) -> str:
    with open_text(path) as stream:
        return read_rest(stream, path)
