"""`ece-bench score`."""

import json
import sys
from collections.abc import Mapping
from itertools import groupby, product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ece_bench.helpers.console import print_columns
from ece_bench.helpers.escaping import printable

if TYPE_CHECKING:
    from ece_bench.metrics import Scores

SYNTHETIC = "Synthetic sample data: these scores say nothing about real text."
COLUMNS = {"precision": "P", "recall": "R", "f1": "F1"}
Summary = dict[str, dict[str, Any]]


def command(
    file: Annotated[Path, typer.Argument(help="Predictions, in any format that `data` reads.")],
    dataset: Annotated[
        str | None,
        typer.Option(help="A built-in name, a folder or a file.", show_default="ece-ccks"),
    ] = None,
    split: Annotated[
        str | None, typer.Option(help="train, dev or test.", show_default="test")
    ] = None,
    gold: Annotated[
        Path | None, typer.Option(help="A gold file or brat folder, in place of a dataset.")
    ] = None,
    scorer: Annotated[
        str, typer.Option(help="strict, or released to compare with published figures.")
    ] = "strict",
    by_type: Annotated[
        bool,
        typer.Option("--by-type", help="Also score each event type; with --json, the subsets too."),
    ] = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print counts and scores as JSON.")
    ] = False,
) -> None:
    """Score a prediction file from any system: EAE, CET, ECE and the pair metrics."""
    from ece_bench.metrics import score_file

    scores = score_file(file, dataset, split, gold, scorer)
    source = scores.source
    assert source is not None
    if source.synthetic:
        print(SYNTHETIC, file=sys.stderr if as_json else sys.stdout)
    if as_json:
        more = {"subsets": scores.by_subset(), "types": scores.by_type()} if by_type else {}
        print(json.dumps({**scores.overall(), **more}, indent=2))
        return
    against = f"{source.name}, {source.split}" if source.split else source.name
    print(printable(f"Against {against}, with the {scorer} scorer, in percent.\n"))
    _print_subsets(scores)
    if by_type:
        print()
        _print_types(scores, source.english)


def _print_scores(
    scores: "Scores", heading: list[str], rows: list[tuple[str, int, Summary]]
) -> None:
    """Print each row's name, size and scores. The pair metrics get a block of their own."""
    from ece_bench.metrics import METRIC_LABELS, PAPER_METRICS, main_first

    assert scores.source is not None
    metrics = [m for m in main_first(scores.source.main_metric) if m in scores.overall()]
    for number, (_, group) in enumerate(groupby(metrics, PAPER_METRICS.__contains__)):
        columns = list(product(group, COLUMNS))
        table: list[list[object]] = [
            [*heading, *(f"{METRIC_LABELS[metric]} {COLUMNS[key]}" for metric, key in columns)],
            *([name, size, *(f"{s[m][key]:.2f}" for m, key in columns)] for name, size, s in rows),
        ]
        if number:
            print()
        print_columns(table)


def _print_subsets(scores: "Scores") -> None:
    texts = {name: int(chosen.sum()) for name, chosen in scores.subsets().items()}
    subsets = scores.by_subset()
    rows = [(n.capitalize(), texts[n], subsets[n]) for n in ("single", "multi") if texts[n]]
    _print_scores(scores, ["", "Texts"], [("Overall", len(scores.gold), scores.overall()), *rows])
    if texts["no_pair"]:
        spurious = subsets["no_pair"]["cet"]["fp"]
        print(
            f"\nTexts with no gold pair: {texts['no_pair']}. Pairs predicted in them: {spurious}."
        )


def _print_types(scores: "Scores", english: Mapping[str, str]) -> None:
    rows = [
        (f"{name} {english.get(name, '')}", summary["cet"]["tp"] + summary["cet"]["fn"], summary)
        for name, summary in scores.by_type().items()
    ]
    _print_scores(scores, ["Type", "Pairs"], rows)
