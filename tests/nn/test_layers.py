"""Each fast form equals the plain one that it stands for."""

import torch
from torch import nn
from torch.nn import functional
from torch.testing import assert_close

from ece_bench.nn import Batch, Instance
from ece_bench.nn.heads import SpanScorer
from ece_bench.nn.layers import BiLSTM, Dropout, TransformerBlock
from ece_bench.nn.losses import sparse_cross_entropy
from ece_bench.nn.precision import MASKED_LOGIT

LENGTHS = [7, 3, 1]
MASK = torch.arange(7) < torch.tensor(LENGTHS)[:, None]


def vectors():
    torch.manual_seed(0)
    return torch.randn(3, 7, 8, requires_grad=True)


def assert_same_with_gradient(fast, plain, inputs):
    assert_close(fast, plain)
    assert_close(*(torch.autograd.grad(out.square().sum(), inputs) for out in (fast, plain)))


def test_the_bilstm_equals_a_packed_one():
    inputs, fast, plain = vectors(), BiLSTM(8, 6), nn.LSTM(8, 3, bidirectional=True)
    backwards = {f"{name}_reverse": t for name, t in fast.backwards.state_dict().items()}
    plain.load_state_dict(fast.forwards.state_dict() | backwards)
    packed = nn.utils.rnn.pack_padded_sequence(inputs, LENGTHS, batch_first=True)
    expected, _ = nn.utils.rnn.pad_packed_sequence(plain(packed)[0], batch_first=True)
    assert_same_with_gradient(fast(inputs, MASK)[MASK], expected[MASK], inputs)


def test_attention_in_training_equals_the_fused_kernel():
    inputs, block = vectors(), TransformerBlock(8, dropout=0)
    with torch.no_grad():
        fused = block(inputs, MASK)
    assert_close(block(inputs, MASK), fused)


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = Dropout(0.25)(torch.ones(999, 101))
    assert_close((dropped == 0).float().mean().item(), 0.25, atol=0.01, rtol=0)
    assert_close(dropped.mean().item(), 1.0, atol=0.01, rtol=0)
    assert Dropout(0.25).eval()(torch.ones(64)).all()


def test_the_sparse_loss_equals_the_dense_one():
    logits, cells = vectors(), [(0, 1, 2), (1, 0, 0), (0, 1, 2)]
    targets = torch.zeros_like(logits)
    targets[0, 1, 2] = targets[1, 0, 0] = 1
    weight = MASK[..., None] * torch.tensor([1.0, 2.0, 3.0])[:, None, None]
    dense = functional.binary_cross_entropy_with_logits(logits, targets, weight, reduction="sum")
    batch = Batch([Instance([1], [0], [1])], "cpu")
    assert_same_with_gradient(sparse_cross_entropy(logits, cells, batch, weight), dense, logits)


def test_a_span_scores_its_start_its_end_and_its_inside():
    inputs, scorer = vectors(), SpanScorer(8, 1, 3, 0.1)
    nn.init.normal_(scorer.start_end_inside.weight)
    start, end, inside = scorer.start_end_inside(inputs)[0].T
    scores = scorer(inputs, MASK)[:, 0]
    assert_close(scores[0, 2, 2], start[2] + end[4] + inside[2:5].sum() + scorer.bias)
    assert scores[1, 2, 1] < MASKED_LOGIT / 2 < scores[1, 2, 0]
