"""Sending a class that no other process can import, as from a script or notebook, to a worker."""

import copyreg
import dis
import hashlib
import io
import re
import sys
import types
from functools import cached_property, lru_cache
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any, Self

import cloudpickle
from pydantic import BaseModel

from ece_bench.errors import InputError

# Class attributes that Python fills in by itself, some of them at first use.
_BOOKKEEPING = {"__slotnames__", "_abc_impl", "__firstlineno__", "__doc__"}
_BOOKKEEPING |= {"__annotations__", "__annotate_func__", "__annotations_cache__"}


class InlineModel(str):
    """The spec `module:Class` of such a class, which carries the class with it.

    `digest` covers its code and every value that the code uses, at the time of the call.
    `imports` lists the importable modules that those come from.
    """

    pickled: bytes
    digest: str
    imports: tuple[str, ...]

    @classmethod
    def of(cls, model: type) -> Self:
        """Take a snapshot of the class `model`."""
        spec, module = cls(f"{model.__module__}:{model.__name__}"), sys.modules[model.__module__]
        fingerprint = _Fingerprint(model.__module__)
        cloudpickle.register_pickle_by_value(module)
        try:
            _Pickler(file := io.BytesIO()).dump(model)
            spec.pickled = file.getvalue()
            spec.digest = fingerprint.of(model)
        except Exception as error:  # Pickling runs the code of whatever the class refers to.
            raise InputError(
                f"{model.__name__} uses a value that cannot be sent to a worker process ({error}). "
                "Make that value in __init__ or fit, or put the class in a file."
            ) from error
        finally:
            cloudpickle.unregister_pickle_by_value(module)
        spec.imports = tuple(sorted(fingerprint.imports))
        spec.model = model
        return spec

    @cached_property
    def model(self) -> type:
        """The class. A worker unpickles it here, once its imports are set up."""
        return cloudpickle.loads(self.pickled)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "model"}


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, types.LazyImportType):
            return _itself, (value.resolve(),)
        if hasattr(type(value), "cache_info") and value.__module__ == "__main__":
            # An `lru_cache` would be sent by its name.
            return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


def _itself(value: Any) -> Any:
    return value


def _cached(function: FunctionType, parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)


class _Fingerprint:
    """A digest of values that is the same in every process, which their pickle is not."""

    def __init__(self, module: str) -> None:
        self.local_modules = {module, "__main__"}
        self.imports: set[str] = set()
        # Holding each value keeps its id from being used again.
        self._seen: dict[int, tuple[object, str]] = {}

    def of(self, value: Any) -> str:
        if isinstance(value, types.LazyImportType):
            value = value.resolve()
        if isinstance(value, str | bytes | int | float | complex | None) or value is ...:
            return repr(value)
        if id(value) not in self._seen:
            self._seen[id(value)] = value, "itself"
            parts = [type(value).__name__, *map(self.of, self._parts(value))]
            self._seen[id(value)] = value, hashlib.sha256(repr(parts).encode()).hexdigest()
        return self._seen[id(value)][1]

    def _parts(self, value: Any) -> list[Any]:
        match value:
            case ModuleType():
                self.imports.add(value.__name__)
                return [value.__name__]
            case type() | FunctionType() if self._is_importable(value):
                self.imports.add(value.__module__)
                return [value.__module__, value.__qualname__]
            case type() if issubclass(value, BaseModel):
                # The rest of its attributes are pydantic's, and are made from these.
                methods = (FunctionType, classmethod, staticmethod, property)
                fields = {n: (f.default, f.default_factory) for n, f in value.model_fields.items()}
                own = {k: v for k, v in _attributes(value).items() if isinstance(v, methods)}
                return [*value.__bases__, fields, own]
            case type():
                return [value.__name__, *value.__bases__, _attributes(value)]
            case FunctionType():
                used = {
                    n: v
                    for n in _names(value.__code__)
                    if (v := value.__globals__.get(n)) is not None
                }
                closure = [cell.cell_contents for cell in value.__closure__ or ()]
                return [value.__code__, value.__defaults__, value.__kwdefaults__, used, closure]
            case CodeType():
                return [value.co_code, value.co_consts, value.co_names, value.co_varnames]
            case classmethod() | staticmethod():
                return [value.__func__]
            case property():
                return [value.fget, value.fset]
            case cached_property():
                return [value.func]
            case set() | frozenset():
                return sorted(map(self.of, value))
            case dict() | MappingProxyType():
                return list(value.items())
            case list() | tuple():
                return list(value)
        if callable(getattr(value, "numpy", None)):  # A tensor's pickle holds its address.
            return [value.detach().cpu().double().numpy()]
        try:
            reducer = copyreg.dispatch_table.get(type(value))
            reduced: Any = reducer(value) if reducer else value.__reduce_ex__(4)
        except TypeError:  # Such as a descriptor, which cloudpickle sends by its name.
            return [re.sub(r" at 0x\w+", "", repr(value))]
        if isinstance(reduced, str):
            return [reduced, getattr(value, "__wrapped__", None)]
        # The last two parts of a reduction are iterators over a container's items.
        return [*reduced[:3], *(list(items or ()) for items in reduced[3:5])]

    def _is_importable(self, value: type | FunctionType) -> bool:
        is_nested = "<" in value.__qualname__
        return not is_nested and value.__module__ not in self.local_modules


def _attributes(owner: type) -> dict[str, Any]:
    return {name: value for name, value in vars(owner).items() if name not in _BOOKKEEPING}


def _names(code: CodeType) -> list[str]:
    """The global names that `code` and the functions inside it use."""
    inner = (name for c in code.co_consts if isinstance(c, CodeType) for name in _names(c))
    loads = (i for i in dis.get_instructions(code) if i.opname in ("LOAD_GLOBAL", "LOAD_NAME"))
    return [*(instruction.argval for instruction in loads), *inner]
