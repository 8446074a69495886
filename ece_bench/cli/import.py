"""`ece-bench import`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ece_bench.cli.score import SYNTHETIC
from ece_bench.helpers.console import log, print_columns


def command(
    files: Annotated[
        list[Path],
        Argument(help="Test predictions, in any format that `score` reads: one file a seed."),
    ],
    name: Annotated[str, Option(help="The row's name in tables.")],
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Default: results, or my-results in a clone of ECE-Bench."),
    ] = None,
    dataset: Annotated[str, Option(help="A built-in name, a folder or a file.")] = "ece-ccks",
    description: Annotated[str, Option(help="What the model is.")] = "",
    encoder: Annotated[
        str, Option(help="Its pretrained model, for a table's Encoder column.")
    ] = "",
    replace: Annotated[
        bool, Option("--replace", help="Replace a row of this name, with all its seeds.")
    ] = False,
) -> None:
    """Make a row of results from another code base's prediction files."""
    from ece_bench.metrics import METRIC_LABELS, METRICS
    from ece_bench.runner.importing import import_predictions

    cells = import_predictions(
        files,
        name,
        out=out,
        dataset=dataset,
        description=description,
        encoder=encoder,
        replace=replace,
    )
    record = cells[0].record
    log(f"Stored {record.model} in {cells[0].path.parent}")
    if record.data.synthetic:
        print(SYNTHETIC)
    print(f"Against {record.data.name}, test, with the strict scorer, in percent.\n")
    rows: list[list[object]] = [
        ["File", "Seed", *(f"{METRIC_LABELS[metric]} F1" for metric in METRICS)]
    ]
    for file, cell in zip(files, cells, strict=True):
        scores = cell.record.scores["test"]["strict"]
        rows.append([file, cell.record.seed, *(f"{scores[m]['f1']:.2f}" for m in METRICS)])
    print_columns(rows)
