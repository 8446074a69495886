"""Short notes on how the rows of a table were made."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from ece_bench.report.model_row import ModelRow
from ece_bench.report.names import built_in_models
from ece_bench.version import __version__

_KEYS_SHOWN = 2
Recipe = Mapping[str, Any]


def origin_notes(rows: Sequence[ModelRow], shown_elsewhere: Collection[str] = ()) -> list[str]:
    """Return what a reader must know of how the rows were made, beyond their names.

    `shown_elsewhere` holds the profile keys that the table gives in some other way.
    """
    notes = [f"{row.label}: {row.description.rstrip('.')}." for row in rows if row.description]
    notes += submission_notes(rows)
    notes += filter(None, map(_settings_note, rows))
    return [*notes, *_selection_notes(rows), *_training_notes(rows, shown_elsewhere)]


def _settings_note(row: ModelRow) -> str | None:
    """Say so if a row has a built-in model's plain name, but not its default settings."""
    if row.model != row.adapter or row.model not in built_in_models() or not row.cells:
        return None
    record = row.records[0]
    changes = [f"{key}={record.config.settings.get(key)}" for key in record.changed_settings]
    # Models with no encoder name a server or a folder in their settings.
    is_shown = changes and row.proper_name.has_encoder
    return f"{row.label} was run with {', '.join(changes)}." if is_shown else None


def _selection_notes(rows: Sequence[ModelRow]) -> list[str]:
    """Name the rows that ECE F1 selected, where a leaderboard pools them with newer ones."""
    older = [row.label for row in rows if row.cells and row.records[0].data.main_metric == "ece"]
    is_mixed = 0 < len(older) < sum(bool(row.cells) for row in rows)
    return [f"Selected on dev by ECE F1, and not by Pair F1: {', '.join(older)}."] * is_mixed


def _training_notes(rows: Sequence[ModelRow], shown_elsewhere: Collection[str]) -> list[str]:
    """Say how the rows' training differs or, if it is alike, that an earlier release did it."""
    trained = [row for row in rows if row.profile and row.proper_name.has_encoder]
    shown = {*shown_elsewhere, *_keys_in_labels(trained)}
    by_recipe = defaultdict(list)
    for row in trained:
        recipe = {key: value for key, value in _recipe(row).items() if key not in shown}
        by_recipe[json.dumps(recipe, sort_keys=True)].append(row.label)
    if len(by_recipe) < 2:
        return _release_notes(trained)
    # The largest group comes last, where it need not be listed.
    groups = sorted(by_recipe.items(), key=lambda group: len(group[1]))
    recipes = [json.loads(recipe) for recipe, _ in groups]
    members = [", ".join(labels) for _, labels in groups]
    if len(groups[-1][1]) > 3 and all(row.profile for row in rows):
        members[-1] = "the others"
    parts = [
        f"{_distinguish(recipe, recipes)} for {labels}"
        for recipe, labels in zip(recipes, members, strict=True)
    ]
    return [f"Training differs: {'; '.join(parts)}."]


def _release_notes(rows: Sequence[ModelRow]) -> list[str]:
    """Name the release that trained these rows, which share a recipe, unless it is this one."""
    releases = {row.records[0].versions.get("ece-bench", __version__) for row in rows}
    if not rows or __version__ in releases or not all(row.follows_profile for row in rows):
        return []
    duration = _duration(rows[0].profile)
    return [f"Trained by ECE-Bench {' and '.join(sorted(releases))}, with {duration}."]


def corpus_notes(models: Iterable[Mapping[str, ModelRow]]) -> list[str]:
    """Return a note if a model, given as its rows by corpus, was not trained alike on all.

    Encoders and cuts follow from the corpus, so only the training settings count.
    """
    parts: dict[str, dict[str, None]] = defaultdict(dict)
    for rows in models:
        recipes = {
            corpus: {k: v for k, v in _recipe(row).items() if k.startswith(("name", "training."))}
            for corpus, row in rows.items()
            if row.profile and row.proper_name.has_encoder
        }
        for corpus, recipe in recipes.items():
            if any(other != recipe for other in recipes.values()):
                parts[_distinguish(recipe, list(recipes.values()))][corpus] = None
    listed = "; ".join(f"{recipe} on {', '.join(corpora)}" for recipe, corpora in parts.items())
    return [f"Training differs between corpora: {listed}."] if parts else []


def submission_notes(rows: Sequence[ModelRow]) -> list[str]:
    """Say what a submitted row is, and which ones were trained on extra data."""
    declared = {row.label: row.declaration for row in rows if row.declaration}
    meaning = "A submitted row was not run by us: its scores are recomputed from its predictions."
    return [meaning] * bool(declared) + [
        f"Extra training data of {label}: {declaration.extra_data.rstrip('.')}."
        for label, declaration in declared.items()
        if declaration.has_extra_data
    ]


def _recipe(row: ModelRow) -> Recipe:
    """The profile keys that are known to have shaped a row. Every model gets the texts as cut."""
    if row.follows_profile:
        return row.profile
    optional = ("name", "encoder.", "training.")
    return {key: value for key, value in row.profile.items() if not key.startswith(optional)}


def _keys_in_labels(rows: Sequence[ModelRow]) -> set[str]:
    """The keys whose values every row's label gives, as it does for the rows of a grid."""
    points = [None if row.chosen_label else row.records[0].grid for row in rows]
    keys = [set(point.values if point else ()) for point in points]
    return set.intersection(*keys) if keys else set()


def _distinguish(recipe: Recipe, recipes: Sequence[Recipe]) -> str:
    """Name a recipe by its profile, and by what sets it apart from others of that name."""
    if (name := recipe.get("name")) is None:
        return f"its own procedure{_changes(recipe, recipes)}"
    namesakes = [other for other in recipes if other.get("name") == name and other != recipe]
    if not namesakes:
        return f"the {name} profile"
    if all(_duration(other) != _duration(recipe) for other in namesakes):
        return f"{name} with {_duration(recipe)}"
    return f"{name}{_changes(recipe, namesakes)}"


def _changes(recipe: Recipe, others: Sequence[Recipe]) -> str:
    keys = [key for key in recipe if any(other.get(key) != recipe[key] for other in others)]
    values = [f"{key} {recipe[key]}" for key in keys[:_KEYS_SHOWN]]
    more = " and other changes" if len(keys) > _KEYS_SHOWN else ""
    return f" with {', '.join(values)}{more}" if keys else ""


def _duration(recipe: Recipe) -> str:
    epochs = recipe.get("training.epochs")
    return "early stopping" if recipe.get("training.patience") else f"{epochs} fixed epochs"
