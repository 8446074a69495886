"""A rule-based model, and the context and checkpoint that tests build around it."""

import re

from ece_bench.adapter import BaseAdapter, Context
from ece_bench.checkpoint import save_checkpoint
from ece_bench.config.loading import load_profile
from ece_bench.registry import load_model
from ece_bench.schema import Argument, CausalPair, Event, Labels

LABELS = Labels(("供给减少", "市场价格提升"), ("product",), {"供给减少": "Supply down"})
SPEC = "tests.toy:Rule"


def context_for(labels=LABELS, language="zh", **fields):
    return Context(labels, language, load_profile("tiny").for_language(language), **fields)


class Rule(BaseAdapter):
    """Finds "XX减产…YY涨价", or a price rise with no named cause."""

    def fit(self, train, dev):
        pass

    def predict(self, texts):
        return [list(self.pairs(text.text)) for text in texts]

    def pairs(self, text):
        for match in re.finditer(r"(?:(..)减产.{0,60}?)?导致(..)涨价", text):
            cause, effect = (
                (Argument("product", match[n], *match.span(n)),) if match[n] else () for n in (1, 2)
            )
            yield CausalPair(Event("供给减少", cause), Event("市场价格提升", effect), 1 / len(text))

    def save(self, folder):
        (folder / "rule.txt").write_text("weights")

    def load(self, folder):
        self.weights = (folder / "rule.txt").read_text()


def save_rule(folder):
    context = context_for(cache_dir=folder.parent / "cache", work_dir=folder.parent)
    save_checkpoint(load_model(SPEC), {}, context, Rule(None, context), folder)
    return folder
