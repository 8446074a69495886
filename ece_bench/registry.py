"""Finding a model's adapter by its name, and importing only that one."""

import hashlib
import inspect
import re
import sys
import traceback
from collections.abc import Iterator, Set
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

from ece_bench.adapter import Adapter, Context
from ece_bench.errors import InputError, unknown_name
from ece_bench.helpers.modules import find_source, imported_names
from ece_bench.helpers.redaction import MASK, masked
from ece_bench.inline_model import InlineModel
from ece_bench.model_import import ImportedModel, base_search_path, import_model
from ece_bench.settings import Settings

ENTRY_POINT_GROUP = "ece_bench.models"


@dataclass(frozen=True)
class ModelEntry:
    """An adapter class, with the names that it is shown and stored under."""

    # Short, for rows and folders.
    name: str
    # What stored cells are matched by. Neither holds a path of this machine.
    identity: str
    version: str
    cls: type
    # The file that was named, the modules from which its imports are followed, and the `sys.path`
    # on which those are found.
    file: Path
    imports: tuple[str, ...]
    search_path: tuple[str, ...]
    # The model's top-level package, which is tracked even if it is installed.
    package: str = ""

    @property
    def is_file(self) -> bool:
        """Whether the model was named as `file.py:Class`."""
        return self.identity.partition(":")[0].endswith(".py")

    @property
    def config_class(self) -> type[Settings]:
        """The adapter's `Config`, or one with no settings."""
        return getattr(self.cls, "Config", Settings)

    def configure(self, values: dict[str, Any]) -> Settings:
        """Validate the model's settings. Unknown keys are errors."""
        return self.config_class.parse(values, f"Settings of {self.name}")

    def settings_to_store(self, values: dict[str, Any]) -> dict[str, Any]:
        """Return all the model's settings, defaults included, with secrets masked."""
        config = self.configure(values)
        stored = config.model_dump(mode="json")
        # The order of a set of strings changes between processes.
        for key in (key for key in stored if isinstance(getattr(config, key, None), Set)):
            stored[key].sort(key=str)
        return masked(stored)

    def changed_settings(self, values: dict[str, Any]) -> list[str]:
        """List the settings that do not have their defaults."""
        return list(self.configure(values).model_dump(exclude_defaults=True))

    def implied_settings(self, values: dict[str, Any]) -> list[str]:
        """List the settings that have the value which a cell from before them is taken to have."""
        config, former = self.configure(values), self.config_class.former_values
        return [
            key
            for key, field in self.config_class.model_fields.items()
            if getattr(config, key) == former.get(key, field.default)
        ]

    def complete_stored(self, values: dict[str, Any]) -> dict[str, Any]:
        """Make stored settings usable: a setting that was added since takes its former value,
        and a masked secret its default."""
        fields = self.config_class.model_fields
        optional = {key for key, field in fields.items() if not field.is_required()}
        kept = {k: v for k, v in values.items() if not (v == MASK and k in optional)}
        return self.config_class.former_values | kept

    @property
    def weights_version(self) -> str:
        """The version of the files that the adapter's `save` writes."""
        return str(getattr(self.cls, "weights_version", "1"))

    @property
    def trains(self) -> bool:
        """Whether the adapter's `fit` learns from its examples."""
        return bool(getattr(self.cls, "trains", True))

    @property
    def uses_dev(self) -> bool:
        """Whether every run should predict dev."""
        return bool(getattr(self.cls, "uses_dev", self.trains))

    def build(self, values: dict[str, Any], context: Context) -> Adapter:
        """Return a new, untrained adapter."""
        config = self.configure(values)
        return self.cls(config, context) if _has_constructor(self.cls) else self.cls()


def model_names() -> list[str]:
    """List the registered names. No model is imported."""
    return sorted(entry_points(group=ENTRY_POINT_GROUP).names)


def model_spec(model: str | type) -> str:
    """Return the spec by which a worker process can load `model`."""
    if isinstance(model, str):
        return model
    if not isinstance(model, type):
        raise InputError(f"A model is a name or an adapter class, not a {type(model).__name__}.")
    module = sys.modules[model.__module__]
    is_named = getattr(module, model.__name__, None) is model and module.__name__ != "__main__"
    found = is_named and find_source(module.__name__, base_search_path())
    if not (found and found == Path(str(module.__file__))):
        return InlineModel.of(model)
    target = f"{model.__module__}:{model.__name__}"
    return next(iter(entry_points(group=ENTRY_POINT_GROUP, value=target).names), target)


def load_model(spec: str | type) -> ModelEntry:
    """Import the model that `spec` names: a registered name, `module:Class`, `file.py:Class` or
    an adapter class."""
    if isinstance(spec, type | InlineModel):
        return _from_class(spec)
    source, colon, class_name = spec.rpartition(":")
    if spec.endswith(".py") or (colon and not (source and class_name.isidentifier())):
        raise InputError(f"Model {spec!r} is not of the form file.py:Class or module:Class.")
    if not colon:
        return _registered(spec)
    if source == "__main__":
        raise InputError(f"Model {spec!r}: pass the class {class_name} itself, not its name.")
    if not source.endswith(".py"):
        with _importing(spec):
            found = import_model(source)
        return _unregistered(_class_in(found.module, class_name), found, source, class_name)
    path = Path(source).expanduser()
    if not path.is_file():
        raise InputError(f"Model {spec!r}: there is no file {source}.")
    version = hashlib.sha256(path.read_bytes()).hexdigest()
    with _importing(spec):
        found = import_model(path.resolve())
    entry = _unregistered(_class_in(found.module, class_name), found, path.name, class_name)
    return replace(entry, version=version)


def declared_version(cls: type) -> str:
    """Return an adapter's `version`."""
    return str(getattr(cls, "version", "1"))


def _registered(name: str) -> ModelEntry:
    points = {point.value: point for point in entry_points(group=ENTRY_POINT_GROUP, name=name)}
    if not points:
        raise unknown_name("model", name, model_names())
    if len(points) > 1:
        rivals = " or ".join(sorted(points))
        raise InputError(f"Several packages register the model {name!r}. Name one: {rivals}.")
    (point,) = points.values()
    with _importing(name):
        cls = point.load()
    _check_interface(cls, name)
    found = ImportedModel(sys.modules[point.module], tuple(base_search_path()))
    return _entry(name, name, cls, found)


def _from_class(spec: type | InlineModel) -> ModelEntry:
    cls = spec if isinstance(spec, type) else spec.model
    # Such a class has no file, so the working folder stands for its folder.
    module = ModuleType(cls.__module__)
    module.__file__ = str(Path.cwd() / cls.__module__)
    found = ImportedModel(module, tuple(base_search_path()))
    entry = _unregistered(cls, found, cls.__module__, cls.__name__)
    if isinstance(spec, type):
        return entry
    return replace(entry, version=spec.digest, imports=spec.imports, package="")


def _entry(name: str, identity: str, cls: type, found: ImportedModel) -> ModelEntry:
    module, file = found.module.__name__, Path(str(found.module.__file__))
    # A file that was run by its path has no module name that can be looked up.
    is_run = found.module.__spec__ is None and file.is_file()
    imports = imported_names(file.read_bytes()) if is_run else (module,)
    package = module.partition(".")[0]
    return ModelEntry(
        name, identity, declared_version(cls), cls, file, imports, found.search_path, package
    )


def _unregistered(cls: type, found: ImportedModel, source: str, class_name: str) -> ModelEntry:
    identity = f"{source}:{class_name}"
    _check_interface(cls, identity)
    name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|_", "-", class_name).lower().strip("-")
    # A user's `Linear` must not pass for the benchmark's in a table.
    if name in model_names():
        name = f"custom-{name}"
    return _entry(name, identity, cls, found)


@contextmanager
def _importing(spec: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        modules = [frame for frame in frames if frame.name == "<module>"]
        place = f" ({modules[-1].filename}, line {modules[-1].lineno})" if modules else ""
        cause = f"{type(error).__name__}: {error}{place}"
        raise InputError(f"Model {spec!r} failed to import: {cause}") from error


def _class_in(module: ModuleType, class_name: str) -> type:
    if not hasattr(module, class_name):
        classes = [name for name, value in vars(module).items() if isinstance(value, type)]
        source = getattr(module, "__file__", None) or module.__name__
        raise InputError(f"{source}: {unknown_name('class', class_name, classes)}")
    return getattr(module, class_name)


def _has_constructor(cls: Any) -> bool:
    return cls.__init__ is not object.__init__


def _check_interface(cls: Any, spec: str) -> None:
    if not (isinstance(cls, type) and issubclass(cls, Adapter)):
        raise InputError(f"Model {spec!r} must be a class with fit(train, dev) and predict(texts).")
    config = getattr(cls, "Config", Settings)
    if not (isinstance(config, type) and issubclass(config, Settings)):
        raise InputError(f"Model {spec!r}: Config must subclass ece_bench.settings.Settings.")
    if _has_constructor(cls):
        try:
            inspect.signature(cls).bind("config", "context")
        except TypeError:
            raise InputError(f"Model {spec!r}: __init__ must take (config, context).") from None
