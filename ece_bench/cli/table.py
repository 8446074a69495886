"""`ece-bench table`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ece_bench.cli.options import comma_separated


def command(
    folder: Annotated[
        Path | None,
        typer.Argument(
            metavar="DIR",
            help="Your results. Default: the folder that `run` writes to, if it exists. "
            "A row that is not there comes from the reference results.",
        ),
    ] = None,
    rows: Annotated[
        list[str] | None,
        typer.Option(
            metavar="A,B,C=Label",
            help="The rows, in order. Qualify a name as in strong/pair-first or reference/dualcor.",
        ),
    ] = None,
    dataset: Annotated[
        str | None, typer.Option(help="Default: the dataset of your rows, else ece-ccks.")
    ] = None,
    metrics: Annotated[
        list[str] | None,
        typer.Option(
            help="Of eae, cet, ece, pair and partial: ece for F1, or ece.p, ece.r or ece.all."
        ),
    ] = None,
    scorer: Annotated[
        str | None, typer.Option(help="strict, or released (the default with --published).")
    ] = None,
    published: Annotated[
        bool, typer.Option("--published", help="Add the figures of Cui et al. (2022).")
    ] = False,
    reference: Annotated[
        str | None,
        typer.Option(
            metavar="ROW", help="The row to test against. Default: dualcor, else the first."
        ),
    ] = None,
    test: Annotated[
        str | None,
        typer.Option(help="wilcoxon or bootstrap. Default: wilcoxon where the seeds allow it."),
    ] = None,
    by: Annotated[str | None, typer.Option(help="subset or type.")] = None,
    format: Annotated[
        str, typer.Option(help="markdown, latex or csv; bibtex for the entries that --cite uses.")
    ] = "markdown",
    layout: Annotated[
        str, typer.Option(help="For LaTeX: wide (both columns), column, or tabular (no float).")
    ] = "wide",
    cite: Annotated[bool, typer.Option("--cite", help="Cite each model's source.")] = False,
    name: Annotated[
        str | None, typer.Option(help="The LaTeX label is tab:NAME. Default: results.")
    ] = None,
) -> None:
    """Print one table of chosen rows, ready for a paper."""
    from ece_bench.report import bibtex, build_table, render_table

    if format == "bibtex":
        text = bibtex()
    else:
        table = build_table(
            ",".join(rows or []),
            folder,
            dataset=dataset,
            metrics=comma_separated(metrics),
            scorer=scorer,
            published=published,
            reference=reference,
            test=test,
            by=by,
            name=name,
        )
        text = render_table(table, format, layout=layout, cite=cite)
    # The same bytes, whatever the locale.
    sys.stdout.buffer.write(text.encode())
    sys.stdout.flush()
