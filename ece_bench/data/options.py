"""How users' files are read: `--encoding` and `--relations`, which hold for a whole command."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from ece_bench.errors import InputError


class ReadOptions(NamedTuple):
    """The arguments of `reading_with`. The defaults leave both to be told from the files."""

    encoding: str | None = None
    relations: tuple[str, ...] = ()


_CURRENT = ContextVar("read_options", default=ReadOptions())  # noqa: B039 (it is immutable)
read_options = _CURRENT.get


@contextmanager
def reading_with(
    encoding: str | None = None, relations: str | Iterable[str] | None = None
) -> Iterator[None]:
    """Apply these options to every file that is read inside the `with` block.

    Args:
        encoding: The encoding of files that are not UTF-8, such as "cp1252".
        relations: The labels of the causal links, in annotations that have several labels.
    """
    try:
        io.TextIOWrapper(io.BytesIO(), encoding or "utf-8")
    except (LookupError, ValueError):
        raise InputError(f"Unknown encoding {encoding!r}. Give a name such as cp1252.") from None
    labels = (relations,) if isinstance(relations, str) else tuple(relations or ())
    outer = read_options()
    token = _CURRENT.set(ReadOptions(encoding or outer.encoding, labels or outer.relations))
    try:
        yield
    finally:
        _CURRENT.reset(token)
