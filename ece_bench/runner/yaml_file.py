"""YAML as people write it: plain scalars as in YAML 1.2, no repeated keys, and bounded size."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import ValidationError

from ece_bench.data.files import read_text
from ece_bench.errors import InputError
from ece_bench.settings import Settings

S = TypeVar("S", bound=Settings)

MAX_BYTES = 250_000
MAX_DEPTH = 30
MAX_VALUES = 20_000  # after aliases are expanded

# PyYAML's own rules are YAML 1.1's, in which 3e-5 is a string, 010 is 8 and `no` is false.
_SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?[0-9]+",
    "float": r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?",
    "merge": r"<<",
}


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012 (PyYAML's own registry)

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.depth = 0
        self.extents: dict[yaml.Node, tuple[int, int]] = {}  # values held, and levels

    def compose_node(self, parent: Any, index: Any) -> Any:
        mark = self.peek_event().start_mark
        self.depth += 1
        _require(self.depth <= MAX_DEPTH, f"nested more than {MAX_DEPTH} deep", mark)
        is_alias = self.check_event(yaml.AliasEvent)
        node: Any = super().compose_node(parent, index)
        self.depth -= 1
        if is_alias:
            _require(node in self.extents, "an alias refers to itself", mark)
            return node
        children = _children(node)
        if isinstance(node, yaml.MappingNode):
            _refuse_repeats([key for key, _ in node.value])
        values = 1 + sum(self.extents[child][0] for child in children)
        levels = 1 + max((self.extents[child][1] for child in children), default=0)
        _require(values <= MAX_VALUES, f"expands to more than {MAX_VALUES:,} values", mark)
        _require(levels <= MAX_DEPTH, f"nested more than {MAX_DEPTH} deep", mark)
        self.extents[node] = values, levels
        return node

    def get_event(self) -> Any:
        event = super().get_event()
        _require(not getattr(event, "tag", None), "tags (!) are not allowed", event.start_mark)
        return event


for _tag, _pattern in _SCALARS.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"({_pattern})$"), None)
_Loader.add_constructor("tag:yaml.org,2002:int", lambda _, node: int(node.value))


def _children(node: yaml.Node) -> list[yaml.Node]:
    if isinstance(node, yaml.MappingNode):
        return [child for entry in node.value for child in entry]
    return node.value if isinstance(node, yaml.SequenceNode) else []


def _require(holds: bool, problem: str, mark: yaml.Mark) -> None:
    if not holds:
        raise yaml.MarkedYAMLError(problem=problem, problem_mark=mark)


def _refuse_repeats(keys: list[yaml.Node]) -> None:
    seen = set()
    for key in keys:
        _require(isinstance(key, yaml.ScalarNode), "a key must be a name", key.start_mark)
        _require(key.value not in seen, f"the key {key.value!r} is repeated", key.start_mark)
        seen.add(key.value)


def parse_yaml(text: str, source: str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        cause = ", ".join(filter(None, (error.context, error.problem)))
        if r"'\t'" in cause:
            cause = "YAML does not allow a tab here; use spaces"
        raise InputError(f"{source}, line {line}: {cause}") from None
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise InputError(f"{source}: {str(error).splitlines()[0]}") from None


def read_yaml(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_BYTES:,} bytes")
    values = parse_yaml(read_text(path), str(path))
    if not isinstance(values, dict):
        raise InputError(f"{path}, line 1: expected lines of the form `key: value`")
    return values


def parse_settings(cls: type[S], values: Any, path: Path) -> S:
    """`cls.parse` for values read from `path`, naming the line of the first problem."""
    try:
        return cls.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
    line = line_of(path, first["msg"], first["loc"])
    return cls.parse(values, f"{path}, line {line}" if line else str(path))


def line_of(path: Path, message: str, place: Sequence[str | int] = ()) -> int | None:
    """Where the name that `message` calls unknown stands in the file; failing that, `place`."""
    node: Any = yaml.compose(read_text(path), _Loader)
    line = None
    for step in place:
        if isinstance(node, yaml.MappingNode):
            node = next((value for key, value in node.value if key.value == step), node)
        elif isinstance(node, yaml.SequenceNode) and isinstance(step, int):
            node = node.value[step]
        line = node.start_mark.line + 1
    unknown = re.search(r"Unknown \w+ '(.+?)'", message)
    queue = [node]
    for node in queue:
        if unknown and isinstance(node, yaml.ScalarNode) and unknown[1] in node.value.split("."):
            return node.start_mark.line + 1
        queue += _children(node)
    return line
