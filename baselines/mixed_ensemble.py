"""An ensemble of unlike models, whose errors differ more than those of one model's seeds."""

from dataclasses import replace

from ece_bench.adapter import Context
from ece_bench.nn import Network, NeuralAdapter, Task

from .casece import CascadeNetwork, CasEceConfig
from .pair_first import PairFirstNetwork
from .trigger_link import TriggerLinkConfig, TriggerLinkNetwork

# Each scores an argument by P(pair) x P(argument), so their candidates can be averaged.
NETWORKS: tuple[type[Network], ...] = (TriggerLinkNetwork, PairFirstNetwork, CascadeNetwork)


class MixedEnsembleConfig(TriggerLinkConfig, CasEceConfig):
    """The settings of all three models. PairFirst's are among TriggerLink's."""


class MixedEnsemble(NeuralAdapter):
    """TriggerLink, PairFirst and CasECE, each trained `training.members` times."""

    Config = MixedEnsembleConfig
    network = TriggerLinkNetwork
    version = "2"

    def __init__(self, config: MixedEnsembleConfig, context: Context) -> None:
        training = context.profile.training
        training = training.model_copy(update={"members": len(NETWORKS) * training.members})
        profile = context.profile.model_copy(update={"training": training})
        super().__init__(config, replace(context, profile=profile))

    def member_network(self, member: int, task: Task) -> Network:
        able = [network for network in NETWORKS if network.pairs_spans or not task.span_events]
        return able[member % len(able)](self.config, task)
