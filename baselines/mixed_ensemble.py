"""An ensemble of unlike models, whose errors differ more than those of one model's seeds."""

from dataclasses import replace

from ece_bench.adapter import Context
from ece_bench.nn import Network, NeuralAdapter, Task

from .casece import CascadeNetwork, CasEceConfig
from .pair_first import PairFirstNetwork
from .pair_linking import PairLinkingConfig, PairLinkingNetwork
from .trigger_link import TriggerLinkConfig, TriggerLinkNetwork

# Each scores an argument by P(pair) x P(argument), so their candidates can be averaged.
NETWORKS: tuple[type[Network], ...] = (TriggerLinkNetwork, PairFirstNetwork, CascadeNetwork)


class MixedEnsembleConfig(TriggerLinkConfig, CasEceConfig, PairLinkingConfig):
    """The settings of all the models. PairFirst's are among TriggerLink's."""


class MixedEnsemble(NeuralAdapter):
    """TriggerLink, PairFirst and CasECE, each trained `training.members` times.

    Where each span is an event, Pair-linking takes the place of PairFirst, which cannot link spans.
    """

    Config = MixedEnsembleConfig
    network = TriggerLinkNetwork
    version = "3"

    def __init__(self, config: MixedEnsembleConfig, context: Context) -> None:
        training = context.profile.training
        training = training.model_copy(update={"members": len(NETWORKS) * training.members})
        profile = context.profile.model_copy(update={"training": training})
        super().__init__(config, replace(context, profile=profile))

    def member_network(self, member: int, task: Task) -> Network:
        network = NETWORKS[member % len(NETWORKS)]
        if task.span_events and not network.pairs_spans:
            network = PairLinkingNetwork
        return network(self.config, task)
