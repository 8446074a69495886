"""`ece-bench run`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from ece_bench.cli.options import comma_separated
from ece_bench.errors import InputError, TrainingError
from ece_bench.helpers.escaping import printable

if TYPE_CHECKING:
    from ece_bench.runner.plan import Plan


def command(
    experiment: Annotated[str, Argument(help="A built-in name (see `list`) or a YAML file.")],
    models: Annotated[
        list[str] | None,
        Option(metavar="A,B", help="Rows of the experiment, model names or file.py:Class."),
    ] = None,
    seeds: Annotated[int | None, Option(metavar="N", help="Run seeds 0 to N-1.")] = None,
    profile: Annotated[str | None, Option(help="A built-in name or a YAML file.")] = None,
    dataset: Annotated[str | None, Option(help="A built-in name, a folder or a file.")] = None,
    assignments: Annotated[
        list[str] | None,
        Option(
            "--set",
            metavar="KEY=VALUE",
            help="Change the profile (training.epochs=3) or a model (dualcor.intra=false).",
        ),
    ] = None,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Default: results, or my-results in a clone of ECE-Bench."),
    ] = None,
    jobs: Annotated[
        int | None, Option(metavar="N", help="Cells at a time. Default: what the machine takes.")
    ] = None,
    threads: Annotated[
        int | None, Option(metavar="N", help="Threads for each cell. Can move its results.")
    ] = None,
    device: Annotated[str, Option(help="auto, cpu, cuda, or cards: cuda:0,cuda:2.")] = "auto",
    dry_run: Annotated[
        bool, Option("--dry-run", help="List the cells as done, pending or out of date.")
    ] = False,
    dev_only: Annotated[
        bool, Option("--dev-only", help="Leave test unscored. Use it for all tuning.")
    ] = False,
    replace: Annotated[bool, Option("--replace", help="Rerun cells that are out of date.")] = False,
    force: Annotated[
        bool, Option("--force", help="Train the selected cells again, whatever is stored.")
    ] = False,
    update_reference: Annotated[
        bool, Option("--update-reference", help="Allow --out to be the reference results.")
    ] = False,
    slurm: Annotated[bool, Option("--slurm", help="Submit the cells to Slurm, and wait.")] = False,
    sbatch: Annotated[
        list[str] | None,
        Option(metavar="KEY=VALUE", help="With --slurm, an sbatch option: partition=gpu."),
    ] = None,
) -> None:
    """Train and score an experiment's models. Running it again does only what is missing."""
    from ece_bench.config.overrides import parse_assignments
    from ece_bench.runner.plan import plan_experiment
    from ece_bench.runner.run import announce, run_experiment

    if sbatch and not slurm:
        raise InputError("--sbatch needs --slurm.")
    selection: dict[str, Any] = {
        "models": comma_separated(models),
        "seeds": seeds,
        "profile": profile,
        "dataset": dataset,
        "overrides": parse_assignments(assignments),
        "out": out,
        "dev_only": dev_only,
    }
    if dry_run:
        plan = plan_experiment(experiment, **selection)
        announce(plan)
        _print_statuses(plan, replacing=replace, force=force, update_reference=update_reference)
        return
    # A second --force would start again.
    again = "the same command" + (", with --replace in place of --force," if force else " again")
    try:
        result = run_experiment(
            experiment,
            jobs=jobs,
            threads=threads,
            device=device,
            replace=replace,
            force=force,
            update_reference=update_reference,
            slurm=parse_assignments(sbatch, "--sbatch") if slurm else None,
            **selection,
        )
    except KeyboardInterrupt:
        typer.echo(f"Interrupted. Run {again} to go on.", err=True)
        raise typer.Exit(130) from None
    if result.cells:
        from ece_bench.report import summary_table

        print(printable(summary_table(result.cells)))
    if result.failures:
        failed = "".join(f"\n  {label}: {cause}" for label, cause in result.failures.items())
        raise TrainingError(f"Some cells failed. Run {again} to retry them.{failed}")


def _print_statuses(plan: "Plan", *, force: bool, **options: bool) -> None:
    from ece_bench.helpers.console import log
    from ece_bench.runner.earlier import cells_to_run, planned_statuses

    states = Counter[str]()
    for cell, (state, reason) in planned_statuses(plan, force=force):
        states[state] += 1
        print(printable(f"{state:<12} {cell.label}" + (f" ({reason})" if reason else "")))
    typer.echo(", ".join(f"{count} {state}" for state, count in states.items()), err=True)
    try:
        cells_to_run(plan, force=force, **options)
    except InputError as refusal:
        log(f"A run would stop here. {refusal}")
