"""`ece-bench data`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from ece_bench.errors import InputError
from ece_bench.helpers.console import log, print_columns, progress_bar
from ece_bench.helpers.escaping import printable

REPEATED = (
    "\nSentences in several records: {sentences:,}, in {records:,} records. Labelled differently "
    "from one record to another: {labelled_differently:,}, with "
    "{test_texts_labelled_differently:,} test texts among them."
)


def command(
    name_or_path: Annotated[
        str,
        typer.Argument(help="A built-in dataset, a folder of splits or brat files, or one file."),
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print everything as JSON.")] = False,
    write: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write the dataset there, in the native format."),
    ] = None,
    drop_invalid: Annotated[
        bool,
        typer.Option("--drop-invalid", help="With --write, leave out and list faulty records."),
    ] = False,
    split_seed: Annotated[
        int, typer.Option(help="The seed that splits a single file, or holds out a dev set.")
    ] = 0,
    with_ceilings: Annotated[
        bool,
        typer.Option(
            "--ceilings/--no-ceilings",
            help="Compute each tagging scheme's best possible score. This imports the models.",
        ),
    ] = True,
) -> None:
    """Print a dataset's statistics, and every problem in it by line or row."""
    from ece_bench.data import audit_dataset, describe, write_dataset
    from ece_bench.data.problems import counted

    if drop_invalid and not write:
        raise InputError("--drop-invalid needs --write DIR, the folder for the valid records.")
    audit = audit_dataset(name_or_path, split_seed)
    problems, notes = list(audit.problems), list(audit.notes)
    errors = [problem for problem in problems if problem.fatal]
    if drop_invalid and audit.dataset:
        errors = audit.dataset_errors
    valid = None if errors else audit.dataset
    if valid and write:
        write_dataset(valid, write)
        log(f"Wrote the dataset to {write}.")
        if audit.faulty_records:
            notes.append(f"Left out {counted(audit.faulty_records, 'record')} with errors.")
    figures = describe(audit.dataset) if audit.dataset else {}
    if valid and not as_json:
        _print_figures(figures)
    if valid and valid.test and with_ceilings and not write:
        from ece_bench.ceilings import ceilings, near_zero_warnings

        with progress_bar() as progress:
            figures["ceilings"] = ceilings(valid, progress=progress)
        problems += near_zero_warnings(valid, figures["ceilings"])
    if as_json:
        found = {"notes": notes, "problems": list(map(asdict, problems))}
        print(json.dumps(figures | found, indent=2))
    else:
        if "ceilings" in figures:
            _print_ceilings(figures["ceilings"], figures["main_metric"])
        for problem in problems:
            print(printable(f"{'error' if problem.fatal else 'warning'}: {problem}"))
        for note in notes:
            print(printable(f"note: {note}"))
        if not problems:
            print("No problems found.")
    if errors:
        message = f"{counted(len(errors), 'error')} to fix{' before writing' if write else ''}"
        can_drop = audit.dataset and not audit.dataset_errors
        advice = (
            " --write DIR --drop-invalid goes on without the faulty records." if can_drop else ""
        )
        raise InputError(f"{message}, from {errors[0]}{advice}")


def _print_figures(figures: dict[str, Any]) -> None:
    script = figures["foreign_script"]
    notes = [
        f"{script} script, multilingual encoder" if script else f"language {figures['language']}",
        f"read by {figures['token_unit']}",
        f"main metric {figures['main_metric']}",
        f"checksum {figures['checksum'][:12]}",
    ]
    if figures["max_characters"]:
        notes.append(f"input cut at {figures['max_characters']} characters")
    if figures["synthetic"]:
        notes.insert(0, "synthetic")
    print(printable(f"{figures['name']}: {', '.join(notes)}\n"))
    splits = figures["splits"]
    rows = [
        [
            key.replace("_", " ").capitalize(),
            *(f"{s[key]:,}" if key in s else "-" for s in splits.values()),
        ]
        for key in splits["test"]
    ]
    print_columns([["", *splits], *rows])
    if (repeated := figures["repeated_sentences"])["sentences"]:
        print(REPEATED.format_map(repeated))
    for kind, counted in (("types", "events"), ("roles", "arguments")):
        print()
        rows = [[f"{kind.capitalize()}: {len(figures[kind])} ({counted})", *splits]]
        for label, counts in figures[kind].items():
            unseen = "" if counts["train"] else "(not in train)"
            name = f"{label} {figures['english'].get(label, '')} {unseen}"
            rows.append([name, *(f"{count:,}" for count in counts.values())])
        print_columns(rows)
    print(flush=True)


def _print_ceilings(ceilings: dict[str, dict[str, Any]], main_metric: str) -> None:
    from ece_bench.metrics.counts import METRIC_LABELS, main_first

    metrics = main_first(main_metric)
    rows = [
        [name, *(f"{summary[metric]['f1']:.2f}" for metric in metrics)]
        for name, summary in ceilings.items()
        if "error" not in summary
    ]
    if rows:
        print_columns(
            [["Scheme's ceiling (test, strict F1)", *map(METRIC_LABELS.get, metrics)], *rows]
        )
        print()
    for name, summary in ceilings.items():
        if "error" in summary:
            log(f"No ceiling for {name}: {summary['error']}")
