"""Opening text files: gzip, the encoding and the size limits."""

import gzip
import io
import logging
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TextIO

import chardet

from ece_bench.data.options import read_options
from ece_bench.errors import InputError
from ece_bench.helpers.escaping import printable

UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# What spreadsheets and editors save on Windows and macOS. Others need --encoding.
CODE_PAGES = (
    *(f"cp{page}" for page in (874, 932, 949, 1250, 1251, 1252, 1253, 1254, 1255, 1256)),
    *("gb18030", "big5", "euc-jp", "mac-roman"),
)
MAX_FILE_CHARACTERS = 500_000_000
MAX_RECORD_CHARACTERS = 2_000_000
TOO_LONG = f"the record is over the limit of {MAX_RECORD_CHARACTERS:,} characters."
# The encoding is detected from this many bytes; fewer for a pipe, which may be slow to fill.
FILE_SAMPLE, STDIN_SAMPLE = 1 << 22, 1 << 16

# A path, or None for standard input.
Source = str | Path | None

logger = logging.getLogger(__name__)


def source_name(path: Source) -> str:
    """Return the name of a source for messages."""
    return "standard input" if path is None else str(path)


@contextmanager
def open_text(path: Source) -> Iterator[TextIO]:
    """Open a file, gzipped or not, or standard input. Every line ending reads as `\\n`."""
    name, encoding = source_name(path), "utf-8"
    try:
        with ExitStack() as stack:
            raw: Any = sys.stdin.buffer if path is None else None
            if path is not None:
                raw = stack.enter_context(Path(path).open("rb"))
                if raw.peek(2).startswith(b"\x1f\x8b"):
                    raw = stack.enter_context(gzip.open(raw))
            buffered = io.BufferedReader(raw, STDIN_SAMPLE if path is None else FILE_SAMPLE)
            stack.callback(buffered.detach)
            encoding = _encoding(buffered.peek(), name)
            text = io.TextIOWrapper(buffered, encoding)
            stack.callback(text.detach)
            yield text
    except UnicodeError:
        raise InputError(
            f"{name}: not all of it is {encoding}. The file is binary, truncated or in another "
            "encoding; save it as UTF-8, or name its encoding with --encoding."
        ) from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise InputError(f"{name}: the gzip file is truncated or damaged.") from None
    except OSError as error:
        raise InputError(f"{name}: {error.strerror or error}.") from None


def _encoding(sample: bytes, name: str) -> str:
    """Unicode is always read as such, so that one --encoding serves a command with two files."""
    given = read_options().encoding
    found = chardet.detect(
        sample,
        max_bytes=FILE_SAMPLE,
        include_encodings=UNICODE if given else UNICODE + CODE_PAGES,
        compat_names=False,
        no_match_encoding=None,
    )["encoding"]
    if found in (None, "ascii"):
        return given or "utf-8"
    assert found is not None
    if found not in UNICODE and any(map(_is_utf8, re.split(rb"\n|\},", sample))):
        raise InputError(
            f"{name}: the file mixes UTF-8 with another encoding, probably {found}. "
            "Save all of it as UTF-8, or name its one encoding with --encoding."
        )
    if not found.startswith("utf-8"):
        advice = "" if found in UNICODE else " If that is wrong, give --encoding."
        logger.warning("Reading %s as %s.%s", printable(name), found, advice)
    return found


def _is_utf8(line: bytes) -> bool:
    return not line.isascii() and line.decode(errors="ignore").encode() == line


def clean_text(text: str, path: Source) -> str:
    """Refuse binary data, and strip a leading byte-order mark (concatenated files have several)."""
    if "\0" in text:
        raise InputError(f"{source_name(path)}: the file holds a NUL, so it is binary, not text.")
    return text.lstrip("\ufeff")


def check_size(path: Source, characters_read: int = 0) -> None:
    """Refuse a file that is over the limit, by its size on disk or by what has been read of it."""
    on_disk = 0 if path is None else Path(path).stat().st_size
    if max(on_disk, characters_read) > MAX_FILE_CHARACTERS:
        raise InputError(
            f"{source_name(path)}: over the limit of {MAX_FILE_CHARACTERS:,} bytes or characters. "
            "Only JSON Lines and plain text may be larger."
        )


def read_text(path: str | Path) -> str:
    """Read a whole file that holds one record, such as a brat document or a file of settings."""
    with open_text(path) as stream:
        text = stream.read(MAX_RECORD_CHARACTERS + 1)
    if len(text) > MAX_RECORD_CHARACTERS:
        raise InputError(f"{path}: over the limit of {MAX_RECORD_CHARACTERS:,} characters.")
    return clean_text(text, path)


def checked_lines(stream: TextIO, path: Source, first: int = 1) -> Iterator[str]:
    """Yield the remaining lines of `stream`, counted from `first`, up to the limit on length."""
    lines = iter(lambda: stream.readline(MAX_RECORD_CHARACTERS + 1), "")
    for number, line in enumerate(lines, first):
        yield checked_line(line, path, number)


def checked_line(line: str, path: Source, number: int) -> str:
    """Return `line` cleaned, unless it is over the limit."""
    if len(line) > MAX_RECORD_CHARACTERS and not line.endswith("\n"):
        raise InputError(f"{source_name(path)}, line {number}: {TOO_LONG}")
    return clean_text(line, path)
