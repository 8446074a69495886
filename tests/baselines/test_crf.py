from itertools import pairwise

import pytest
import torch
from torch.testing import assert_close
from torchcrf import CRF

from ece_baselines.components.crf import MAX_LABELS, BioCrf
from ece_bench.errors import InputError
from ece_bench.nn.precision import MASKED_LOGIT

LABELS = 7
MASK = torch.arange(9)[:, None] < torch.tensor([9, 4, 1])


@pytest.fixture(params=range(5))
def crfs_and_emissions(request):
    """Ours, the library's with the same transitions forbidden, and scores to give them."""
    torch.manual_seed(request.param)
    ours, library = BioCrf(LABELS), CRF(LABELS)
    with torch.no_grad():
        for name, weight in ours.named_parameters():
            getattr(library, name).copy_(weight.normal_())
        library.transitions[ours.forbidden] = library.start_transitions[ours.forbidden[0]] = (
            MASKED_LOGIT
        )
    return ours, library, (torch.randn(9, 3, LABELS) * 5).requires_grad_()


def test_likelihood_and_gradients_equal_the_librarys(crfs_and_emissions):
    ours, library, emissions = crfs_and_emissions
    tags = torch.tensor([1, 2, 2, 0, 3, 5, 6, 0, 1])[:, None].expand(-1, 3)

    def results(crf):
        likelihood = crf(emissions, tags, MASK)
        return likelihood, torch.autograd.grad(likelihood, [emissions, *crf.parameters()])

    assert_close(results(ours), results(library), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("bfloat16", [False, True])
def test_marginals_are_the_gradient_of_the_librarys_normaliser(crfs_and_emissions, bfloat16):
    ours, library, emissions = crfs_and_emissions
    (expected,) = torch.autograd.grad(library._compute_normalizer(emissions, MASK).sum(), emissions)
    with torch.no_grad(), torch.autocast("cpu", torch.bfloat16, enabled=bfloat16):
        assert_close(ours.marginals(emissions, MASK), expected, atol=1e-5, rtol=0)


def test_too_many_labels_are_refused():
    with pytest.raises(InputError, match="at most 2,000 combinations"):
        BioCrf(MAX_LABELS + 2)


def test_paths_equal_the_librarys(crfs_and_emissions):
    ours, library, emissions = crfs_and_emissions
    paths = ours.best_paths(emissions, MASK).T
    assert [p[m].tolist() for p, m in zip(paths, MASK.T, strict=True)] == library.decode(
        emissions, MASK
    )


def test_an_i_never_follows_o_or_another_kind(crfs_and_emissions):
    ours, _, emissions = crfs_and_emissions
    tempting = emissions.detach() + torch.tensor([0, 0, 30.0, 0, 30, 0, 30])
    path = [0, *ours.best_paths(tempting, MASK)[:, 0].tolist()]
    insides = [(before, after) for before, after in pairwise(path) if after in (2, 4, 6)]
    assert insides and all(before in (after - 1, after) for before, after in insides)
