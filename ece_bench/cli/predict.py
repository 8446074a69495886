"""`ece-bench predict`."""

import io
import json
import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext, redirect_stdout
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ece_bench.errors import InputError
from ece_bench.helpers.console import progress_bar, stderr
from ece_bench.helpers.escaping import printable
from ece_bench.helpers.memory import keep_few_kernels, keep_freed_memory
from ece_bench.schema import Text


def command(
    file: Annotated[
        Path | None, Argument(help="One text a line, JSON Lines or a spreadsheet. Default: stdin.")
    ] = None,
    text: Annotated[list[str] | None, Option(help="A text to read; may be repeated.")] = None,
    model: Annotated[
        Path | None,
        Option(metavar="CHECKPOINT", help="A checkpoint or cell folder. Default: TriggerLink."),
    ] = None,
    adapter: Annotated[
        str | None,
        Option(metavar="SPEC", help="The code of a checkpoint whose model is not registered."),
    ] = None,
    assignments: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Give the model a setting, such as an API key."),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print a native JSON record a text.")] = False,
    as_csv: Annotated[bool, Option("--csv", help="Print a CSV edge list, a row a pair.")] = False,
    device: Annotated[str, Option(help="cpu, cuda, or a GPU such as cuda:1.")] = "cpu",
) -> None:
    """Extract causal pairs from raw text."""
    from ece_bench.config.overrides import parse_assignments
    from ece_bench.data import to_record
    from ece_bench.data.reading import gc_paused
    from ece_bench.extraction import Extractor
    from ece_bench.extraction.output import format_result, write_edges

    if as_json and as_csv:
        raise InputError("Give --json or --csv, not both.")
    texts = _texts(file, text)
    keep_freed_memory()
    keep_few_kernels()
    with gc_paused():
        extractor = Extractor.load(
            model, device=device, adapter=adapter, settings=parse_assignments(assignments)
        )
    if (as_json or as_csv) and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    with progress_bar() as progress, _print_above_bar():
        results = extractor.stream(texts, progress)
        if as_csv:
            write_edges(results, extractor.labels, sys.stdout)
            return
        for result in results:
            if as_json:
                record = to_record(result.id, result.pairs, result.text)
                sys.stdout.write(json.dumps(record, ensure_ascii=False) + "\n")
            else:
                sys.stdout.write(printable(format_result(result, extractor.labels)) + "\n")


def _print_above_bar() -> AbstractContextManager[object]:
    """On a terminal, print results through the progress bar's console so the two do not mix."""
    if sys.stdout.isatty() and stderr.is_terminal:
        return redirect_stdout(_ConsoleFile())
    return nullcontext()


class _ConsoleFile(io.StringIO):
    def write(self, text: str) -> int:
        stderr.out(printable(text.replace("\r\n", "\n")), end="")
        return len(text)


def _texts(file: Path | None, strings: list[str] | None) -> Iterable[str | Text]:
    from ece_bench.data import stream_texts

    if strings is not None:
        if file is not None:
            raise InputError("Give a file or --text, not both.")
        if any("\ud800" <= character <= "\udfff" for string in strings for character in string):
            raise InputError("--text is not valid in this terminal's encoding. Use a file.")
        return strings
    source = None if file == Path("-") else file
    if source is None and (sys.stdin is None or (file is None and sys.stdin.isatty())):
        raise InputError("Nothing to read. Give a file or --text, or pipe texts in.")
    texts = stream_texts(source)
    # Read the first text now, to report a bad file before the slow model load.
    return chain(list(islice(texts, 1)), texts)
