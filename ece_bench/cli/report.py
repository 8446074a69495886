"""`ece-bench report`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ece_bench.errors import InputError
from ece_bench.helpers.console import log
from ece_bench.results.reference import default_results_folder, is_reference, reference_folder


def command(
    folder: Annotated[
        Path | None,
        typer.Argument(
            metavar="DIR",
            help="A results folder. Default: the one `run` writes to if it exists, else the "
            "reference results.",
        ),
    ] = None,
    formats: Annotated[
        list[str] | None,
        typer.Option(
            "--format", help="markdown (the default), latex, csv or html. With --out, repeatable."
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="Write a file for each table and figure into this folder.")
    ] = None,
    scorer: Annotated[str, typer.Option(help="strict or released.")] = "strict",
    reference: Annotated[
        str | None, typer.Option(help="The model to test the others against, if not dualcor.")
    ] = None,
    texts: Annotated[
        list[str] | None,
        typer.Option(
            metavar="DATASET",
            help="Put this dataset's test texts, with gold and predicted pairs, on the HTML page. "
            "Repeatable.",
        ),
    ] = None,
    layout: Annotated[
        str, typer.Option(help="For LaTeX: wide (both columns), column, or tabular (no float).")
    ] = "wide",
    cite: Annotated[bool, typer.Option("--cite", help="Cite each model's source.")] = False,
) -> None:
    """Make tables and figures from stored results."""
    from ece_bench.report import build_report, render_report, write_report

    if folder is None:
        choices = (default_results_folder(), Path("results"))
        folder = next(filter(Path.is_dir, choices), reference_folder())
        log(f"Reading {'the reference results in ' * is_reference(folder)}{folder}.")
    formats = formats or ["markdown"]
    if out is None and len(formats) > 1:
        raise InputError("Several formats need --out DIR.")
    chapters = build_report(folder, scorer, reference)
    if out is None:
        text = render_report(chapters, formats[0], texts or None, layout=layout, cite=cite)
        # The same bytes, whatever the locale.
        sys.stdout.buffer.write(text.encode())
        sys.stdout.flush()
    else:
        written = write_report(chapters, out, formats, texts or None, layout=layout, cite=cite)
        files = written[0] if len(written) == 1 else f"{len(written)} files to {out}"
        log(f"Wrote {files}")
