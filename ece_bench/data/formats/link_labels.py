"""The keys and labels that say whether a link is causal."""

import re

from ece_bench.data.dataset import label_key
from ece_bench.data.formats.fields import Record, is_empty

UNLABELLED = "unlabelled"
# Keys that label a link, and may deny it.
RELATION_KEYS = ("relation", "relation_type", "causal", "is_causal", "label")
NEGATION_KEYS = ("negated", "is_negated", "negation")
YES = {"1", "1.0", "true", "yes", "y", "x", "causal", "negated", "是"}

NOT_CAUSAL = r"(^|[\W_])(no|non|not)[\W_]*(a[\W_]*)?(caus|rel|link)|[非无]因果"
_NO = r"0|0\.0|n|no|n/?a|false|none|other|unrelated|否|无|无关"
_DENIAL = re.compile(rf"{NOT_CAUSAL}|^({_NO})$|zero|negat(ed|ion)|denie")


def denies(label: str) -> bool:
    """Whether a relation label, such as "NonCausal" or "Rel_Zero", says that there is no link."""
    return bool(_DENIAL.search(label_key(label)))


def labels_under(link: Record, keys: tuple[str, ...] = RELATION_KEYS) -> list[str]:
    """Return the link's value under each of `keys` that it has."""
    values = (link[key] for key in keys if key in link)
    return [UNLABELLED if is_empty(value) else str(value).strip() for value in values]


def is_negated(link: Record) -> bool:
    """Whether a key such as `negated` is true."""
    return any(label.lower() in YES for label in labels_under(link, NEGATION_KEYS))
