"""A saved model: the adapter's own files, and a manifest that says how to rebuild it."""

import hashlib
import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

from ece_bench.adapter import Adapter, Context, Persistent
from ece_bench.config.overrides import dotted_items, with_overrides
from ece_bench.config.profile import Profile
from ece_bench.errors import InputError, refuse_newer_format
from ece_bench.helpers.atomic import replacing_folder
from ece_bench.helpers.redaction import MASK
from ece_bench.registry import ModelEntry, declared_version, load_model, model_names
from ece_bench.results.migrations import upgrade_format_1_profile
from ece_bench.schema import Labels, Language
from ece_bench.settings import Settings

FORMAT_VERSION = 2
MANIFEST_FILE = "checkpoint.json"
# Its place in a cell's folder.
CHECKPOINT_FOLDER = "checkpoint"


class Manifest(Settings):
    """The contents of `checkpoint.json`."""

    format_version: int = FORMAT_VERSION
    adapter: str
    adapter_class: str
    adapter_version: str
    # Format 1 did not store it.
    weights_version: str = "1"
    settings: dict[str, Any]
    profile: Profile
    labels: Labels
    language: Language
    seed: int
    # The SHA-256 of each of the adapter's files, and of this manifest's other fields.
    files: dict[str, str]
    # Their sizes, which show a truncated file without reading it. Format 1 has none.
    sizes: dict[str, int] = {}  # noqa: RUF012 (pydantic copies defaults)
    checksum: str = ""

    def context(self, device: str = "cpu") -> Context:
        """Return a context with no cache folder, so that users' texts never reach the disk."""
        return Context(self.labels, self.language, self.profile, self.seed, device)


def save_checkpoint(
    entry: ModelEntry,
    settings: dict[str, Any],
    context: Context,
    adapter: Adapter,
    folder: str | Path,
) -> None:
    """Write a whole checkpoint or none. An older one is replaced; files beside it are kept."""
    if not isinstance(adapter, Persistent):
        raise InputError(f"Model {entry.name!r} cannot be saved: it has no save and load.")
    folder = Path(folder).resolve()
    kept = files_to_keep(folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}-") as staging,
        replacing_folder(folder, Path(staging, "new"), Path(staging, "old")) as new,
    ):
        adapter.save(new)
        fields = Manifest(
            adapter=entry.identity,
            adapter_class=entry.cls.__name__,
            adapter_version=declared_version(entry.cls),
            weights_version=entry.weights_version,
            settings=entry.settings_to_store(settings),
            profile=context.profile,
            labels=context.labels,
            language=context.language,
            seed=context.seed,
            files={name: _sha256(new / name) for name in _files_in(new)},
            sizes={name: (new / name).stat().st_size for name in _files_in(new)},
        ).model_dump(mode="json")
        fields["checksum"] = _checksum(fields)
        content = json.dumps(fields, ensure_ascii=False, indent=1)
        (new / MANIFEST_FILE).write_text(content + "\n", encoding="utf-8")
        # safetensors writes owner-only files, which a shared results folder cannot use.
        for name in fields["files"]:
            shutil.copymode(new / MANIFEST_FILE, new / name)
        for name in set(kept) - set(_files_in(new)):
            (new / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(folder / name, new / name)


def files_to_keep(folder: Path) -> list[str]:
    """List the files in `folder` that are not the checkpoint's, such as a model card.

    A folder that is neither new, empty nor a checkpoint is refused.
    """
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return []
    if not (folder / MANIFEST_FILE).is_file():
        raise InputError(f"{folder}: exists and is not a checkpoint. Name a new or empty folder.")
    replaced = {MANIFEST_FILE, *read_manifest(folder).files}
    return [name for name in _files_in(folder) if name not in replaced]


def load_checkpoint(
    folder: str | Path,
    device: str = "cpu",
    adapter: str | type | None = None,
    settings: dict[str, Any] | None = None,
) -> Adapter:
    """Load the model saved in a checkpoint or cell folder.

    A checkpoint is data: unless its model is registered, `adapter` must name the code to run.
    `settings` replace the stored ones, which hold no secret.
    """
    folder = _locate(Path(folder))
    manifest = read_manifest(folder)
    entry = _entry_for(manifest, adapter, folder)
    values = with_overrides(entry.complete_stored(manifest.settings), settings or {})
    for key, value in dotted_items(values):
        if MASK in str(value):
            raise InputError(f"{folder}: {key} is secret, and was not stored. Pass --set {key}=...")
    model = entry.build(values, manifest.context(device))
    restore_checkpoint(model, folder)
    return model


def restore_checkpoint(model: Adapter, folder: Path) -> None:
    """Check the files of the checkpoint in `folder`, and load them into a newly built `model`."""
    for name, digest in read_manifest(folder).files.items():
        if not (folder / name).is_file():
            raise InputError(f"{folder}: damaged checkpoint: {name} is missing.")
        if _sha256(folder / name) != digest:
            raise InputError(f"{folder}: damaged checkpoint: {name} does not match its checksum.")
    if not isinstance(model, Persistent):
        raise InputError(f"Model {type(model).__name__!r} has no save and load.")
    model.load(folder)


def check_sizes(folder: Path) -> None:
    """Raise if a file of the checkpoint in `folder` is missing or truncated."""
    for name, size in read_manifest(folder).sizes.items():
        if not (folder / name).is_file() or (folder / name).stat().st_size != size:
            raise InputError(f"{folder / name}: missing or truncated")


def read_manifest(folder: str | Path) -> Manifest:
    """Read and check a checkpoint's manifest. No model is imported."""
    path = _locate(Path(folder)) / MANIFEST_FILE
    damaged = f"{path}: damaged checkpoint"
    try:
        fields = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{damaged}: not valid JSON ({error}).") from None
    version = fields.get("format_version") if isinstance(fields, dict) else None
    if isinstance(version, int):
        refuse_newer_format(path, version, FORMAT_VERSION)
    manifest = Manifest.parse(fields, damaged)
    if manifest.checksum != _checksum(fields):
        raise InputError(f"{damaged}: its labels or settings do not match their checksum.")
    if any(Path(name).is_absolute() or ".." in Path(name).parts for name in manifest.files):
        raise InputError(f"{damaged}: it lists a file outside its folder.")
    if manifest.format_version == 1:
        return manifest.model_copy(update={"profile": upgrade_format_1_profile(manifest.profile)})
    return manifest


def _locate(folder: Path) -> Path:
    for candidate in (folder, folder / CHECKPOINT_FOLDER):
        if (candidate / MANIFEST_FILE).is_file():
            return candidate
    raise InputError(
        f"{folder}: no checkpoint here. Name a folder that holds {MANIFEST_FILE}, or a cell "
        "(.../seed-0) that holds one."
    )


def _entry_for(manifest: Manifest, adapter: str | type | None, folder: Path) -> ModelEntry:
    made_by = f"{folder}: this checkpoint was made by {manifest.adapter!r}"
    if adapter is None and manifest.adapter not in model_names():
        raise InputError(
            f"{made_by}, which is not a registered model. If you trust that code, name it with "
            "--adapter file.py:Class or --adapter module:Class."
        )
    entry = load_model(adapter or manifest.adapter)
    if adapter and entry.cls.__name__ != manifest.adapter_class:
        raise InputError(f"{made_by}, not by {adapter!r}.")
    if entry.weights_version != manifest.weights_version:
        raise InputError(
            f"{made_by} with weights of version {manifest.weights_version}, and the code reads "
            f"version {entry.weights_version}. Train it again."
        )
    return entry


def _files_in(folder: Path) -> list[str]:
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _checksum(fields: dict[str, Any]) -> str:
    # An encoder's folder may move; the adapter's `load` checks that it is still the same encoder.
    encoder = fields["profile"]["encoder"] | {"name": None}
    covered = fields | {"checksum": None, "profile": fields["profile"] | {"encoder": encoder}}
    return hashlib.sha256(json.dumps(covered, sort_keys=True).encode()).hexdigest()
