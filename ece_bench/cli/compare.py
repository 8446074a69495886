"""`ece-bench compare`"""

import json
from pathlib import Path
from typing import Annotated

import typer


def command(
    a: Annotated[Path, typer.Argument(help="One model's results folder, or a prediction file.")],
    b: Annotated[Path, typer.Argument(help="The system to compare it with.")],
    dataset: Annotated[
        str | None, typer.Option(help="The dataset of prediction files, if not ece-ccks.")
    ] = None,
    split: Annotated[str | None, typer.Option(help="test (the default) or dev.")] = None,
    gold: Annotated[Path | None, typer.Option(help="A gold file, in place of a dataset.")] = None,
    scorer: Annotated[str, typer.Option(help="strict or released.")] = "strict",
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Test whether two systems differ significantly in F1."""
    from ece_bench.metrics.gold import refuse_split_of_file
    from ece_bench.report import compare
    from ece_bench.report.render.text import to_plain

    if not (a.is_dir() or b.is_dir()):  # For stored cells, --split says which scores to take.
        refuse_split_of_file(split, gold)
    result = compare(a, b, dataset=dataset, split=split, gold_file=gold, scorer=scorer)
    print(json.dumps(result.as_dict(), indent=2) if as_json else to_plain(result.table()))
