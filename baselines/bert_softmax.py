"""BERT-Softmax (Devlin et al., 2019): each token's BIO label is chosen on its own."""

from torch import Tensor
from torch.nn import functional

from ece_bench.nn import Batch

from .components.bio import BioAdapter, BioExtractor
from .components.pipeline import Pipeline
from .components.single_label import penalise_outside


class SoftmaxExtractor(BioExtractor):
    """A BIO tagger with an independent softmax at each token."""

    def label_loss(self, emissions: Tensor, labels: Tensor, batch: Batch) -> Tensor:
        return functional.cross_entropy(emissions.flatten(0, 1), labels.flatten(), reduction="sum")

    def best_labels(self, emissions: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        labels = penalise_outside(emissions, self.config.outside_penalty).argmax(-1)
        return labels, emissions.softmax(-1)


class SoftmaxPipeline(Pipeline):
    """The pipeline with a softmax tagger."""

    extractor_class = SoftmaxExtractor


class BertSoftmax(BioAdapter):
    """The paper's BERT-softmax+Causality baseline."""

    network = SoftmaxPipeline
