"""Training the shipped model: `python -m ece_bench.extraction.remake --out DIR`."""

import hashlib
import json
import shutil
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from ece_bench.adapter import Context
from ece_bench.checkpoint import files_to_keep, save_checkpoint
from ece_bench.config.loading import load_profile
from ece_bench.config.overrides import parse_assignments
from ece_bench.data import load_dataset
from ece_bench.extraction.calibration import CALIBRATION_FILE, Calibration, outcomes_of
from ece_bench.extraction.evaluation import Evaluation, evaluate
from ece_bench.extraction.extractor import Extractor
from ece_bench.extraction.links import make_links
from ece_bench.extraction.negatives import with_negatives
from ece_bench.helpers.console import errors_as_messages, progress_bar
from ece_bench.helpers.environment import cache_dir
from ece_bench.helpers.hardware import one_device
from ece_bench.helpers.memory import keep_freed_memory
from ece_bench.helpers.progress import Progress, no_progress
from ece_bench.registry import load_model

# The shipped model reads an 8-bit encoder, so it is trained on that encoder's features.
SHIPPED_RECIPE = {"encoder.int8": True}


def remake(
    out: Path,
    *,
    model: str = "trigger-link",
    profile: str = "compact",
    overrides: dict[str, Any] | None = None,
    dataset: str = "ece-ccks",
    negatives: int = 1500,
    links: int = 2400,
    device: str = "cpu",
    progress: Progress = no_progress,
) -> Evaluation:
    """Train on train plus made-up texts with seed 0, save to `out`, calibrate and evaluate."""
    files_to_keep(out)  # Refuse an unsuitable folder before training, not after.
    entry, data, device = load_model(model), load_dataset(dataset), one_device(device)
    recipe = load_profile(profile, SHIPPED_RECIPE | (overrides or {})).for_dataset(data)
    train, dev = (data.as_read(s, first_segment=recipe.first_segment) for s in ("train", "dev"))
    # The work folder is named by recipe and data, so only an identical run resumes from it.
    key = json.dumps([entry.identity, entry.version, recipe.model_dump(), device], sort_keys=True)
    train = with_negatives([*train, *make_links(train, data.labels, links)], negatives)
    work_dir = cache_dir() / "remake" / hashlib.sha256(f"{key}{train}{dev}".encode()).hexdigest()
    work_dir.mkdir(parents=True, exist_ok=True)
    context = Context(
        data.labels,
        data.language,
        recipe,
        0,
        device,
        work_dir,
        cache_dir(),
        progress,
        data.main_metric,
    )
    adapter = entry.build({}, context)
    adapter.fit(train, dev)
    save_checkpoint(entry, {}, context, adapter, out)
    shutil.rmtree(work_dir)
    (out / CALIBRATION_FILE).unlink(missing_ok=True)
    saved = Extractor.load(out, device=device, adapter=model)
    results = zip(dev, saved.stream([e.unlabelled() for e in dev], progress), strict=True)
    saved.calibration = Calibration.fit(
        [o for e, r in results for o in outcomes_of(e.pairs, r.pairs)]
    )
    if saved.calibration:
        (out / CALIBRATION_FILE).write_text(saved.calibration.model_dump_json() + "\n")
    return evaluate(saved, data, first_segment=recipe.first_segment, progress=progress)


def command(
    out: Annotated[Path, Option(metavar="DIR", help="The checkpoint's folder.")],
    model: str = "trigger-link",
    profile: str = "compact",
    assignments: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Change the profile: training.epochs=3."),
    ] = None,
    dataset: str = "ece-ccks",
    negatives: Annotated[int, Option(min=0, max=100_000)] = 1500,
    links: Annotated[int, Option(min=0, max=100_000)] = 2400,
    device: str = "cpu",
) -> None:
    """Train the model that `ece-bench predict` uses by default, and evaluate it."""
    keep_freed_memory()
    with progress_bar() as progress:
        evaluation = remake(
            out,
            model=model,
            profile=profile,
            overrides=parse_assignments(assignments),
            dataset=dataset,
            negatives=negatives,
            links=links,
            device=device,
            progress=progress,
        )
    print(*evaluation.lines(), sep="\n")


if __name__ == "__main__":
    with errors_as_messages():
        typer.run(command)
