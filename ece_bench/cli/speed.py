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
    predict: Annotated[
        bool, Option("--predict", help="Time the shipped extractor instead, on dev texts.")
    ] = False,
) -> None:
    """Time each model's training and inference against its encoder alone."""
    if predict:
        if models or profile or assignments or out or device not in ("auto", "cpu"):
            raise InputError("--predict runs on the CPU, and takes only --dataset and --texts.")
        _time_extraction(dataset, texts)
        return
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


def _time_extraction(dataset: str, count: int) -> None:
    from ece_bench.data import load_dataset
    from ece_bench.speed import time_extraction

    dev = load_dataset(dataset).as_read("dev", first_segment=True)
    speed = time_extraction([example.text for example in dev[:count]])
    print(
        f"Texts per core-second: predict {speed.predict:.1f}, bare float32 encoder "
        f"{speed.bare_encoder:.1f}. Ratio: {speed.predict / speed.bare_encoder:.2f}."
    )
