"""BERT-CRF (Du and Cardie, 2020): a CRF decodes a text's BIO labels jointly."""

from torch import Tensor

from ece_bench.nn import Batch, Task

from .components.bio import BioAdapter, BioExtractor
from .components.crf import BioCrf
from .components.pipeline import Pipeline
from .components.single_label import SingleLabelConfig, penalise_outside


class CrfExtractor(BioExtractor):
    """A BIO tagger with a CRF loss and Viterbi decoding."""

    def __init__(self, config: SingleLabelConfig, task: Task, width: int) -> None:
        super().__init__(config, task, width)
        self.crf = BioCrf(self.labels)

    def label_loss(self, emissions: Tensor, labels: Tensor, batch: Batch) -> Tensor:
        # The CRF also uses the labels of padding as indices, so they must not be negative.
        return -self.crf(emissions.transpose(0, 1), labels.clamp(min=0).T, batch.mask.T)

    def best_labels(self, emissions: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        emissions, mask = emissions.transpose(0, 1), batch.mask.T
        paths = self.crf.best_paths(penalise_outside(emissions, self.config.outside_penalty), mask)
        return paths.T, self.crf.marginals(emissions, mask).transpose(0, 1)


class CrfPipeline(Pipeline):
    """The pipeline with a CRF tagger."""

    extractor_class = CrfExtractor


class BertCrf(BioAdapter):
    """The paper's BERT-CRF+Causality baseline."""

    network = CrfPipeline
