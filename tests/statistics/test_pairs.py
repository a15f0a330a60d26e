import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from support.scored_dataset import by_clip
from vsr_shootout.ranking import average_ranks
from vsr_shootout.statistics.pairs import compare, compare_all
from vsr_shootout.statistics.significance import holm, sign_flip_p
from vsr_shootout.statistics.standings import standings
from vsr_shootout.statistics.verdicts import judge

UP = {"name": "psnr", "higher_is_better": True}
DOWN = {"name": "lpips", "higher_is_better": False}

numbers = st.one_of(st.floats(-100, 100), st.integers(-2, 2).map(float))
clips = st.lists(st.tuples(numbers, numbers, numbers), min_size=1, max_size=24)


def table(rows):
    return {method: by_clip(column) for method, column in zip("abc", zip(*rows, strict=True), strict=True)}


def against_zero(deltas, column=UP):
    return compare(column, {"a": by_clip(deltas), "b": by_clip([0.0] * len(deltas))}, "a", "b")


@pytest.mark.parametrize("n", [2, 6, 20, 70, 700])
def test_the_interval_is_scipys(n):
    deltas = np.random.default_rng(n).normal(0.3, 1, n)
    expected = stats.bootstrap(
        (deltas,), np.mean, n_resamples=2000, method="percentile", rng=np.random.default_rng(20260821)
    ).confidence_interval
    pair = against_zero(deltas.tolist())
    assert (pair["ci_low"], pair["ci_high"]) == pytest.approx(tuple(expected), abs=1e-12)
    assert (pair["mean_delta"], pair["median_delta"]) == pytest.approx((deltas.mean(), np.median(deltas)))


@given(clips, st.sampled_from([0, 0.5, 20]))
def test_swapping_a_pair_mirrors_it_exactly(rows, margin):
    ab, ba = compare(UP, table(rows), "a", "b"), compare(UP, table(rows), "b", "a")
    assert (ab["mean_delta"], ab["median_delta"]) == (-ba["mean_delta"], -ba["median_delta"])
    assert (ab["wins"], ab["ties"], ab["losses"]) == (ba["losses"], ba["ties"], ba["wins"])
    assert (ab["p_value"], ab["significant"]) == (ba["p_value"], ba["significant"])
    if len(rows) > 1:
        assert (ab["ci_low"], ab["ci_high"]) == (-ba["ci_high"], -ba["ci_low"])
    verdict = judge(ab, True, margin)["verdict"]
    assert judge(ba, True, margin)["verdict"] == {"better": "worse", "worse": "better"}.get(verdict, verdict)


@given(clips, st.randoms(use_true_random=False))
def test_the_order_of_clips_does_not_matter(rows, random):
    values = table(rows)
    shuffled = {method: dict(random.sample(list(own.items()), len(own))) for method, own in values.items()}
    assert compare_all(UP, shuffled) == compare_all(UP, values)
    assert standings(UP, shuffled) == standings(UP, values)


@given(clips)
def test_another_method_changes_only_holms_adjustment(rows):
    values = table(rows)
    [alone] = compare_all(UP, {"b": values["b"], "c": values["c"]})
    among = compare_all(UP, values)[-1]
    assert among.pop("p_holm") >= alone.pop("p_holm")
    assert among == alone


def test_wins_follow_the_metrics_direction_and_deltas_do_not():
    up, down = (against_zero([1, 2, 3, 0, -1], column) for column in (UP, DOWN))
    assert (up["wins"], up["ties"], up["losses"]) == (3, 1, 1)
    assert (down["wins"], down["ties"], down["losses"]) == (1, 1, 3)
    assert up["mean_delta"] == down["mean_delta"] == 1


@pytest.mark.parametrize("n", range(1, 8))
def test_nothing_is_decided_below_six_clips(n):
    clear, same = against_zero([5.0 + i for i in range(n)]), against_zero([0.0] * n)
    assert clear["significant"] is (n >= 6)
    assert not same["significant"]
    assert judge(clear, True, 1)["verdict"] == ("better" if n >= 6 else "undecided")
    assert judge(same, True, 0)["verdict"] == ("equivalent" if n >= 6 else "undecided")


@pytest.mark.parametrize(
    ("low", "high", "if_higher_is_better", "if_lower_is_better"),
    [
        (0.2, 0.5, "better", "worse"),
        (-0.5, -0.2, "worse", "better"),
        (0.02, 0.1, "equivalent", "equivalent"),
        (0.05, 0.5, "undecided", "undecided"),
        (-0.5, 0.5, "undecided", "undecided"),
    ],
)
def test_verdicts_with_a_margin_of_a_tenth(low, high, if_higher_is_better, if_lower_is_better):
    pair = {"method_a": "a", "method_b": "b", "n": 10, "ci_low": low, "ci_high": high}
    assert judge(pair, True, 0.1)["verdict"] == if_higher_is_better
    assert judge(pair, False, 0.1)["verdict"] == if_lower_is_better


@pytest.mark.parametrize(("n", "resamples", "tolerance"), [(6, np.inf, 1e-12), (11, np.inf, 1e-12), (40, 30000, 0.015)])
def test_the_p_value_is_scipys_permutation_test(n, resamples, tolerance):
    deltas = np.random.default_rng(n).normal(0.25, 1, n).round(1)
    expected = stats.permutation_test(
        (deltas,), np.mean, permutation_type="samples", n_resamples=resamples, rng=np.random.default_rng(0)
    )
    assert 0.01 < expected.pvalue < 0.99
    assert sign_flip_p(by_clip(deltas)) == pytest.approx(expected.pvalue, abs=tolerance)


def test_a_p_value_is_never_zero():
    assert sign_flip_p(by_clip([1.0] * 16)) == 2 / 2**16
    assert sign_flip_p(by_clip([1.0] * 100)) == 1 / 10000
    assert sign_flip_p(by_clip([0.0] * 100)) == 1


def test_holm_on_a_worked_example():
    # Sorted: 0.005 x 5, 0.01 x 4, 0.03 x 3, then 0.04 x 2 raised to the 0.09 before it, and 0.7 x 1.
    assert holm([0.01, 0.04, 0.03, 0.005, 0.7]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.7])
    assert holm([0.6, 0.9]) == [1, 1]


@given(st.lists(numbers, max_size=12))
def test_ranks_are_scipys(values):
    assert average_ranks(values).tolist() == stats.rankdata(values).tolist()
