"""`ece-bench speed`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from ece_bench.cli.options import comma_separated
from ece_bench.errors import InputError
from ece_bench.helpers.console import progress_bar
from ece_bench.helpers.escaping import printable
from ece_bench.results.speed import SPEED_FILE


def command(
    models: Annotated[
        list[str] | None, Option(metavar="A,B", help="Default: every built-in neural model.")
    ] = None,
    profile: Annotated[
        list[str] | None, Option(metavar="P,Q", help="Default: paper and compact.")
    ] = None,
    dataset: Annotated[str, Option(help="A built-in name, a folder or a file.")] = "ece-ccks",
    texts: Annotated[
        int,
        Option(
            min=1, help="How many texts to time with BERT. A small encoder gets 10 times as many."
        ),
    ] = 32,
    assignments: Annotated[
        list[str] | None,
        Option(
            "--set", metavar="KEY=VALUE", help="Override a profile key: training.precision=float32."
        ),
    ] = None,
    device: Annotated[str, Option(help="auto, cpu or cuda.")] = "auto",
    out: Annotated[
        Path | None, Option(metavar="DIR", help=f"Write {SPEED_FILE} to this folder, for `report`.")
    ] = None,
    replace: Annotated[bool, Option("--replace", help=f"Overwrite {SPEED_FILE}.")] = False,
) -> None:
    """Time each model's training and inference against its encoder alone."""
    if out and (out / SPEED_FILE).exists() and not replace:
        raise InputError(f"{out / SPEED_FILE} exists. Add --replace, or name another --out.")
    from ece_bench.config.overrides import parse_assignments
    from ece_bench.report.render.text import to_plain
    from ece_bench.report.tables.speed import speed_table
    from ece_bench.speed import measure_speed

    with progress_bar() as progress:
        record = measure_speed(
            comma_separated(models),
            comma_separated(profile) or ("paper", "compact"),
            dataset,
            texts,
            parse_assignments(assignments),
            device,
            progress,
        )
    print(printable(to_plain(speed_table(record))))
    if out:
        out.mkdir(parents=True, exist_ok=True)
        (out / SPEED_FILE).write_text(record.model_dump_json(indent=1) + "\n", encoding="utf-8")
