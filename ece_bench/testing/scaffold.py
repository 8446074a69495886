"""Writes a working adapter for users to edit."""

import keyword
import re
import sys
from pathlib import Path
from string import Template

from ece_bench.errors import InputError

TEMPLATE = Path(__file__).with_name("templates") / "adapter.py.txt"


def new_adapter(name: str, folder: str | Path = ".") -> str:
    """Write `my_model.py` for `my-model` or `MyModel`, and return its `file.py:Class`."""
    stem = name.removesuffix(".py")
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", stem):
        raise InputError(
            f"{name!r} cannot name an adapter: start with a letter, and use letters, digits, - "
            "and _. Give the folder with --out."
        )
    words = re.split(r"[-_]+|(?<=[a-z0-9])(?=[A-Z])", stem.rstrip("-_"))
    module = "_".join(words).lower()
    class_name = "".join(word[0].upper() + word[1:] for word in words)
    template = TEMPLATE.read_text(encoding="utf-8")
    imported = re.findall(r"\w+", " ".join(re.findall(r"import (.*)", template)))
    if module in sys.stdlib_module_names or class_name in (*imported, *keyword.kwlist):
        raise InputError(f"{name!r} would shadow a name that Python or the adapter needs.")
    path = Path(folder) / f"{module}.py"
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(Template(template).substitute(name=class_name))
    except FileExistsError:
        raise InputError(f"{path} already exists, and was not overwritten.") from None
    return f"{path}:{class_name}"
