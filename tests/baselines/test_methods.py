"""Tests that each baseline has the defining properties of its method."""

import math

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from ece_baselines import novel_tagging
from ece_baselines.casece import Query
from ece_baselines.components import bio
from ece_baselines.components.pipeline import EncodedBatch
from ece_baselines.components.role_tagger import role_importance, spans_of
from ece_baselines.components.type_pair_first import PairRows
from ece_baselines.dmbert import multi_pool
from ece_baselines.pair_linking import linked_arguments
from ece_bench.nn import Batch, Instance, Span, TokenEvent, TokenPair
from ece_bench.nn.precision import MASKED_LOGIT
from tests.neural import untrained

PIPELINES = ["bert-softmax", "bert-crf", "dmbert", "plmee"]


def instance(ids, *pairs):
    return Instance(ids, list(range(len(ids))), list(range(1, len(ids) + 1)), pairs)


def event(event_type, *spans):
    return TokenEvent(event_type, tuple(Span(*span) for span in spans))


def test_softmax_labels_each_token_alone_and_the_crf_does_not():
    labels = {}
    for model in ("bert-softmax", "bert-crf"):
        network, _ = untrained(model)
        emissions = torch.zeros(1, 2, network.extractor.labels)
        emissions[0, 0, 0] = emissions[0, 1, 2] = 20  # O, then an I
        batch = Batch([instance([1, 2])], "cpu")
        labels[model] = network.extractor.best_labels(emissions, batch)[0][0].tolist()
    assert labels["bert-softmax"] == [0, 2] != labels["bert-crf"]


def test_a_span_on_both_sides_moves_to_a_free_occurrence_or_is_lost():
    pair = TokenPair(event(0, (0, 0, 1)), event(1, (0, 0, 1)))
    assert bio.to_labels(instance([7, 8, 9, 7, 8], pair), roles=3) == [[1, 2, 0, 7, 8]]
    assert bio.to_labels(instance([7, 8, 9], pair), roles=3) == [[1, 2, 0]]


def test_moving_the_candidate_changes_dmberts_pools():
    tokens = torch.tensor([1.0, 5, 2, 4, 3, 9])[None, :, None]
    mask = torch.tensor([[True] * 5 + [False]])
    positions = torch.tensor([[0, 2, 4]])
    left, right = multi_pool(tokens, mask, positions, positions)
    assert (left.flatten().tolist(), right.flatten().tolist()) == ([1, 5, 5], [5, 4, 3])


def test_plmee_encodes_the_text_again_for_each_type():
    network, batch = untrained("plmee")
    texts, types = torch.tensor([0, 0, 0]), torch.tensor([1, 1, 2])
    tokens, _ = network.extractor.encode_for(EncodedBatch(network.encoder, batch), texts, types)
    assert_close(tokens[0], tokens[1])
    assert not torch.allclose(tokens[0], tokens[2], atol=0.01)


def test_an_improbable_boundary_does_not_split_a_confident_span():
    tags = [(0, 0, 0.95), (1, 1, 0.06), (2, 0, 0.06), (3, 1, 0.95), (5, 0, 0.1), (5, 1, 0.2)]
    cells = [((token, 0, boundary), p) for token, boundary, p in tags]
    assert spans_of(cells, roles=1) == (Span(0, 0, 3, 0.95), Span(0, 5, 5, 0.1))


def test_plmee_weighs_a_role_by_its_frequency_and_its_rarity_among_types():
    importance = role_importance(torch.tensor([[3, 1], [4, 0]]))
    rare = math.exp(1 / 4 * math.log(2))
    assert_close(importance, torch.tensor([[2 / (1 + rare), 2 * rare / (1 + rare)], [1, 1]]))


@pytest.mark.parametrize("model", PIPELINES)
def test_the_pair_classifier_sees_gold_and_predicted_events_in_every_order(model):
    network, batch = untrained(model, texts=1)
    seen = []
    network.pair_classifier.register_forward_hook(
        lambda _, inputs, out: seen.append((inputs[2], out))
    )
    network.loss(batch)
    ((types, logits),) = seen
    assert set(types[0].tolist()) > {t for pair in batch.gold[0] for t in pair.types}
    assert logits.shape[1:] == (types.shape[1],) * 2
    assert not torch.allclose(logits, logits.transpose(1, 2))


def test_the_type_head_supplies_events_that_have_no_argument():
    network, batch = untrained("bert-softmax", texts=1)
    with torch.no_grad():
        network.extractor.emissions.bias[0] = 100
        network.type_head.output.bias.fill_(-100)[3] = 100
        network.pair_classifier.mlp[-1].bias.fill_(100)
    assert network.candidates(batch) == [[TokenPair(TokenEvent(3), TokenEvent(3), 1.0)]]


def test_novel_tagging_has_one_label_for_side_type_role_and_boundary():
    pair = TokenPair(event(38, (2, 0, 0), (2, 1, 3)), event(38, (2, 4, 5)))
    labels = novel_tagging.to_labels(instance([1, 2, 3, 4, 5, 6], pair), 39, 3)
    assert labels == [233, 233, 0, 234, 467, 468]
    assert novel_tagging.to_pairs([(label, 1.0) for label in labels], [(0, 1)] * 2, 39, 3) == [pair]


def test_changing_the_cause_changes_caseces_effect_scores():
    network, batch = untrained("casece")
    causes = [event(0, (0, 0, 1)), event(0, (0, 0, 1)), event(1, (0, 0, 1)), event(0, (0, 3, 4))]
    embedded = network.encoder.embed(batch)
    types, _ = network.effect_stage.type_head(
        *network.encode(embedded, [Query(0, c) for c in causes], batch)
    )
    tokens, _ = network.encode(embedded, [Query(0, cause, 2) for cause in causes], batch)
    for same, again, other_type, other_span in (types, network.effect_stage.tagger(tokens)):
        assert_close(same, again)
        assert not torch.allclose(same, other_type, atol=1e-3)
        assert not torch.allclose(same, other_span, atol=1e-3)


def test_pair_linking_scores_token_pairs_not_starts_and_ends_apart():
    network, batch = untrained("pair-linking", texts=1)
    network.token_links.by_length.data.zero_()
    within, _ = network.token_links(network.encoder.read(batch).tokens, batch.mask)

    def link(head, tail):
        return within[0, 0, head, tail - head]

    # Were it start + end, swapping two links' tails would leave their sum as it is.
    assert (link(0, 1) + link(1, 2) - link(0, 2) - link(1, 1)).abs() > 1e-3


def test_pair_linking_keeps_linked_arguments_and_one_sided_pairs():
    linked, stray, effect = Span(0, 0, 1), Span(0, 2, 2), Span(0, 3, 4)
    links = np.zeros((2, 5, 5))
    links[0, 0, 3] = links[1, 1, 4] = links[0, 2, 3] = 1
    causes, effects = linked_arguments(([linked, stray], [effect]), links)
    assert [span.probability for span in (*causes, *effects)] == [1, 0, 1]
    assert linked_arguments(([stray], []), links) == ([stray], [])


def test_pair_firsts_prior_starts_at_the_training_counts():
    network, _ = untrained("pair-first")
    counts = torch.tensor(network.task.statistics.type_pairs)
    assert network.type_links.prior[counts > 0].min() > network.type_links.prior[counts == 0].max()


def test_pair_first_sums_over_occurrences_and_multiplies_by_the_pair(monkeypatch):
    network, _ = untrained("pair-first")
    logits = torch.full((1, 6, 3, 1), MASKED_LOGIT)
    logits[0, 0, 0], logits[0, 0, 2] = math.log(1), math.log(2)
    monkeypatch.setattr(network.arguments, "forward", lambda *_: logits)
    batch = Batch([instance([7, 8, 7])], "cpu")
    pair = TokenPair(event(0, (0, 0, 0)), event(1), 0.5)
    rows = PairRows([0], [pair], None, None, None)
    ((scored,),) = network.pairs(rows, batch)
    (found,) = scored.cause.spans
    assert found == pytest.approx(Span(0, 2, 2, 0.5 * 3 / 4))
    loss = network.argument_loss(rows, batch)
    assert loss.item() == pytest.approx(-math.log(3 / 4))


@pytest.mark.parametrize("model", ["plmee", "casece", "pair-linking"])
def test_joint_confidence_scales_each_argument_by_its_pair(model):
    changes = {"training.thresholds": [1e-3]}
    (joint, batch), (plain, _) = (
        untrained(model, {"joint_confidence": on}, changes=changes) for on in (True, False)
    )

    def probabilities(network, scaled):
        with torch.no_grad():
            pairs = network.candidates(batch)[0]
        return [
            span.probability * (pair.probability if scaled else 1)
            for pair in pairs
            for event in pair.events
            for span in event.spans
        ]

    assert probabilities(plain, scaled=True)
    assert probabilities(joint, scaled=False) == pytest.approx(probabilities(plain, scaled=True))
