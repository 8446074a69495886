"""Drawing sentences from the model-written patterns in `statements/`."""

import random
import re
from pathlib import Path
from typing import Any

from ece_bench.config.yaml_file import read_yaml

STATEMENTS = Path(__file__).with_name("statements")
# About the share of ECE-CCKS's texts whose commas are ASCII.
ASCII_COMMA_SHARE = 0.16


class Grammar:
    """Expands named patterns, with a seeded `rng`."""

    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.rules: dict[str, Any] = {}
        for file in ("grammar.yaml", "links.yaml"):
            self.rules |= read_yaml(STATEMENTS / file)

    def choose(self, choices: str) -> str:
        """Pick one of `choices`, which are split at "|", and expand each {name} in it."""
        pattern = self.rng.choice(choices.split("|")).strip()
        return re.sub(r"\{(\w+)\}", lambda match: self.expand(match[1]), pattern)

    def expand(self, name: str) -> str:
        """Return a random wording of the rule `name`."""
        return self.choose(self.rules[name])

    def punctuate(self, text: str) -> str:
        """Sometimes make the commas ASCII, as the corpus does. Offsets do not move."""
        return text.replace("，", ",") if self.rng.random() < ASCII_COMMA_SHARE else text
