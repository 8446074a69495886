"""Training the shipped model: `python -m ece_bench.extraction.remake --out DIR`.

The model card, `pair-first/README.md`, gives the `--set` options of its recipe.
"""

import hashlib
import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from ece_bench.adapter import Context
from ece_bench.checkpoint import files_to_keep, save_checkpoint
from ece_bench.config.loading import load_profile
from ece_bench.config.overrides import parse_assignments
from ece_bench.data import load_dataset
from ece_bench.data.dataset import Dataset
from ece_bench.extraction.extractor import Extractor
from ece_bench.extraction.negatives import held_out_statements, with_negatives
from ece_bench.helpers.console import errors_as_messages, progress_bar
from ece_bench.helpers.environment import cache_dir
from ece_bench.helpers.hardware import one_device
from ece_bench.helpers.memory import keep_freed_memory
from ece_bench.helpers.progress import Progress, no_progress
from ece_bench.metrics import count_texts, summarise
from ece_bench.registry import load_model
from ece_bench.schema import in_stored_order


@dataclass(frozen=True)
class Evaluation:
    """The figures in the model card."""

    # Dev ECE F1 by scorer, with texts read as in the benchmark and as in `ece-bench predict`.
    as_benchmark: dict[str, float]
    as_extraction: dict[str, float]
    # By topic: the held-out statements that get no pair, and their total number.
    without_pair: dict[str, tuple[int, int]]


def remake(
    out: Path,
    *,
    model: str = "pair-first",
    profile: str = "compact",
    overrides: dict[str, Any] | None = None,
    dataset: str = "ece-ccks",
    negatives: int = 1500,
    device: str = "cpu",
    progress: Progress = no_progress,
) -> Evaluation:
    """Train on train plus negatives with seed 0, save to `out`, and evaluate the saved model."""
    files_to_keep(out)  # Refuse an unsuitable folder before training, not after.
    entry, data, device = load_model(model), load_dataset(dataset), one_device(device)
    recipe = load_profile(profile, overrides).for_language(data.language)
    train, dev = (data.as_read(s, first_segment=recipe.first_segment) for s in ("train", "dev"))
    # The work folder is named by recipe and data, so only an identical run resumes from it.
    key = json.dumps([entry.identity, entry.version, recipe.model_dump(), device], sort_keys=True)
    train = with_negatives(train, negatives)
    work_dir = cache_dir() / "remake" / hashlib.sha256(f"{key}{train}{dev}".encode()).hexdigest()
    work_dir.mkdir(parents=True, exist_ok=True)
    context = Context(
        data.labels, data.language, recipe, 0, device, work_dir, cache_dir(), progress
    )
    adapter = entry.build({}, context)
    adapter.fit(train, dev)
    save_checkpoint(entry, {}, context, adapter, out)
    shutil.rmtree(work_dir)
    saved = Extractor.load(out, device=device, adapter=model)
    return evaluate(saved, data, first_segment=recipe.first_segment, progress=progress)


def evaluate(
    extractor: Extractor, data: Dataset, *, first_segment: bool, progress: Progress = no_progress
) -> Evaluation:
    """Score dev as the benchmark and as `predict` read it, and run the held-out statements."""
    texts = [example.unlabelled() for example in data.as_read("dev", first_segment=first_segment)]
    gold = [example.pairs for example in data.dev]

    def dev_f1(predicted: list[Any]) -> dict[str, float]:
        return {s: summarise(count_texts(gold, predicted, s))["ece"]["f1"] for s in data.scorers}

    return Evaluation(
        dev_f1([in_stored_order(pairs) for pairs in extractor.adapter.predict(texts)]),
        dev_f1([result.pairs for result in extractor.stream(texts, progress)]),
        {
            topic: (sum(not result.pairs for result in extractor.stream(group)), len(group))
            for topic, group in held_out_statements().items()
        },
    )


def command(
    out: Annotated[Path, Option(metavar="DIR", help="The checkpoint's folder.")],
    model: str = "pair-first",
    profile: str = "compact",
    assignments: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Change the profile: training.epochs=3."),
    ] = None,
    dataset: str = "ece-ccks",
    negatives: Annotated[int, Option(min=0, max=100_000)] = 1500,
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
            device=device,
            progress=progress,
        )
    for scorer, f1 in evaluation.as_benchmark.items():
        by_sentence = evaluation.as_extraction[scorer]
        print(f"Dev ECE F1, {scorer}: {f1:.2f} ({by_sentence:.2f} sentence by sentence)")
    shares = evaluation.without_pair
    overall = sum(empty for empty, _ in shares.values()), sum(n for _, n in shares.values())
    for topic, (empty, total) in {**shares, "all": overall}.items():
        print(f"Held-out statements with no pair, {topic}: {empty}/{total} ({empty / total:.1%})")


if __name__ == "__main__":
    with errors_as_messages():
        typer.run(command)
