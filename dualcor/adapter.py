"""DualCor as an adapter."""

from dualcor.config import DualCorConfig
from dualcor.decoding import decode
from dualcor.model import DualCorNetwork, correlations_of
from dualcor.tagging import tag_pairs
from ece_bench.nn import Instance, SchemeAdapter, TokenPair


class DualCor(SchemeAdapter):
    """Dual grid tagging with intra- and inter-event argument correlations (Cui et al., 2022)."""

    Config = DualCorConfig
    network = DualCorNetwork
    version = "2"

    def through_scheme(self, instance: Instance) -> list[TokenPair]:
        correlations = correlations_of(self.config)
        tags = dict.fromkeys(tag_pairs(instance.pairs, correlations), 1.0)
        return decode(tags, instance, correlations)
