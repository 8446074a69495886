"""`ece-bench submission`"""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Argument, Option

from ece_bench.helpers.console import log
from ece_bench.helpers.escaping import printable


def command(
    folder: Annotated[
        Path,
        Argument(help="Holds submission.yaml, and a folder of test predictions for each corpus."),
    ],
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Also store its rows here, for `table` and `report`."),
    ] = None,
    replace: Annotated[
        bool, Option("--replace", help="With --out, replace the rows of this name.")
    ] = False,
) -> None:
    """Check a submission to the leaderboard, and compute its scores."""
    from ece_bench.report import summary_table
    from ece_bench.runner.submission import score_submission

    with TemporaryDirectory() as scratch:
        cells = score_submission(folder, out or scratch, replace=replace)
        print(printable(summary_table(cells)))
    log(f"The submission is valid{f', and its rows are stored in {out}' if out else ''}.")
