from itertools import product

import numpy as np
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st

from ece_bench import stats
from tests.report.factory import draw_counts


@given(st.lists(st.integers(-4, 4), max_size=9))
def test_wilcoxon_equals_trying_every_sign_pattern(differences):
    nonzero = np.array([d for d in differences if d])
    ranks = scipy.stats.rankdata(abs(nonzero))
    seen = abs(ranks @ np.sign(nonzero))
    extreme = [abs(ranks @ signs) >= seen for signs in product((-1, 1), repeat=len(ranks))]
    assert stats.wilcoxon(differences) == pytest.approx(np.mean(extreme))


@pytest.mark.parametrize("seeds", [5, 6, 10, 25])
def test_wilcoxon_equals_scipy_without_ties(seeds):
    differences = np.random.RandomState(seeds).normal(0.5, 1, seeds)
    expected = scipy.stats.wilcoxon(differences, method="exact").pvalue
    assert stats.wilcoxon(differences) == pytest.approx(expected)


def test_wilcoxon_sees_ties_and_zeros_through_rounding_noise():
    noisy = [0.1 + 0.2, -0.3, 0.3, 0.5, 0.6, 0.1 + 0.2 - 0.3]
    assert stats.wilcoxon(noisy) == stats.wilcoxon([3, -3, 3, 5, 6])
    assert stats.wilcoxon([0.0] * 20) == 1


def test_seeds_needed_is_where_the_test_first_can_reject():
    assert (stats.seeds_needed(), stats.seeds_needed(7)) == (6, 9)
    assert stats.wilcoxon(range(1, 6)) > stats.ALPHA > stats.wilcoxon(range(1, 7))
    assert 7 * stats.wilcoxon(range(1, 9)) > stats.ALPHA > 7 * stats.wilcoxon(range(1, 10))


def test_holm_on_unsorted_input():
    adjusted = stats.holm([0.04, 0.01, 0.9, 0.03, 0.005])
    assert adjusted == pytest.approx([0.09, 0.04, 0.9, 0.09, 0.025])


@given(st.lists(st.floats(0, 1), max_size=8))
def test_holm_equals_its_definition(p):
    steps = [(q, (len(p) - i) * q) for i, q in enumerate(sorted(p))]
    expected = [min(1, max(scaled for q, scaled in steps if q <= each)) for each in p]
    assert stats.holm(p) == pytest.approx(expected)


def simulate(random, gap, seeds, texts):
    """Simulate two systems on the same texts, with random effects of both text and seed."""
    difficulty = random.normal(0, 0.15, texts)
    return [
        {s: draw_counts(random, skill + difficulty + random.normal(0, 0.03)) for s in range(seeds)}
        for skill in (0.45 + gap, 0.45)
    ]


def rejections(gap, seeds=6, trials=200, texts=100, resamples=300):
    """How often Wilcoxon, the multi-bootstrap, and resampling texts alone find a gap."""
    random = np.random.RandomState(0)
    p_values = []
    for trial in range(trials):
        systems = simulate(random, gap, seeds, texts)
        both = stats.differences(*stats.multi_bootstrap(systems, resamples, trial))["ece"]
        pooled = [{0: sum(system.values())} for system in systems]
        alone = stats.differences(*stats.multi_bootstrap(pooled, resamples, trial))["ece"]
        p_values.append([both.wilcoxon_p, both.bootstrap_p, alone.bootstrap_p])
    return (np.array(p_values) < stats.ALPHA).mean(axis=0)


def test_under_the_null_neither_test_rejects_too_often():
    wilcoxon, bootstrap, texts_alone = rejections(gap=0)
    assert max(wilcoxon, bootstrap) <= stats.ALPHA
    assert texts_alone > 2 * stats.ALPHA


def test_both_tests_find_a_real_gap():
    wilcoxon, bootstrap, _ = rejections(gap=0.12, trials=50)
    assert min(wilcoxon, bootstrap) >= 0.8


def test_bootstrap_equals_resampling_one_draw_at_a_time():
    system, _ = simulate(np.random.RandomState(1), 0, seeds=3, texts=20)
    texts, seeds = np.random.RandomState([0, 0]), np.random.RandomState([0, 1])
    for resampled in stats.multi_bootstrap([system], resamples=20)[0].resampled:
        chosen = texts.randint(20, size=20)
        totals = [system[seed][chosen].sum(axis=0).T for seed in seeds.randint(3, size=3)]
        f1 = [200 * tp / (2 * tp + fp + fn) for tp, fp, fn in totals]
        assert resampled == pytest.approx(np.mean(f1, axis=0))


def test_bootstrap_is_the_same_to_the_bit_with_other_threads_batches_and_systems(monkeypatch):
    from threadpoolctl import threadpool_limits

    first, second = simulate(np.random.RandomState(2), 0.02, seeds=4, texts=300)
    expected = stats.multi_bootstrap([first, second], 500)
    monkeypatch.setattr(stats, "_BATCH_SIZE", 7000)
    with threadpool_limits(2):
        again = stats.multi_bootstrap([first, {0: first[0]}, second], 500)
    assert (again[0].resampled == expected[0].resampled).all()
    assert (again[2].resampled == expected[1].resampled).all()


def test_any_two_systems_of_one_bootstrap_can_be_compared():
    first, second = simulate(np.random.RandomState(4), 0.02, seeds=3, texts=30)
    _, b, a = stats.multi_bootstrap([{0: first[0]}, second, first], 200)
    assert stats.differences(a, b) == stats.differences(
        *stats.multi_bootstrap([first, second], 200)
    )


@pytest.mark.parametrize("seed", range(5))
def test_swapping_two_systems_only_turns_the_sign(seed):
    systems = simulate(np.random.RandomState(seed), 0.02, seeds=3, texts=30)
    a, b = stats.multi_bootstrap(systems, 200)
    gap, swapped = stats.differences(a, b)["ece"], stats.differences(b, a)["ece"]
    assert gap.bootstrap_p == swapped.bootstrap_p
    assert (gap.low, gap.high) == pytest.approx((-swapped.high, -swapped.low))


def test_an_unknown_metric_has_no_difference_and_leaves_the_others_alone():
    systems = simulate(np.random.RandomState(5), 0.02, seeds=3, texts=30)
    expected = stats.differences(*stats.multi_bootstrap(systems, 200))
    systems[1][2] = systems[1][2] * [[1], [np.nan], [1]]
    del expected["cet"]
    assert stats.differences(*stats.multi_bootstrap(systems, 200)) == expected


def test_rank_correlation():
    tau, _ = stats.rank_correlation([1, 2, 3, 4], [1, 3, 2, 4])
    assert tau == pytest.approx((5 - 1) / 6)
    assert stats.rank_correlation([1, 2], [1, 2]) is None
    assert stats.rank_correlation([1, 2, 3], [0, 0, 0]) is None


def test_a_run_does_not_differ_from_itself():
    system, _ = simulate(np.random.RandomState(3), 0, seeds=1, texts=30)
    same = stats.differences(*stats.multi_bootstrap([system, system], 200))["ece"]
    assert same == stats.Difference(0, 0, 0, 1, 1, 1)


def test_signed_ranks_drop_zeros_and_share_ties():
    assert stats.signed_ranks([0.5, 0, -2, 2, 3, 1e-12]).tolist() == [1, -2.5, 2.5, 4]
