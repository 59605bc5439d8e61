import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks.rule_quality import SHAPES, draw_columns, flags
from outlierlab.services.detection.rules import Gesd
from outlierlab.services.detection.rules.gesd import removals
from tests.services.detection.rules.cases import ONE_TO_NINE, advice, fences, flagged, sample_of, settings

GESD = Gesd()
BELL = stats.norm.ppf((np.arange(100) + 0.5) / 100).tolist()


def rejected_by_textbook(values, alpha, most):
    left, removed, rejected = list(values), [], 0
    for step in range(1, most + 1):
        count, deviates = len(left), np.abs(stats.zscore(left, ddof=1))
        t = stats.t.isf(alpha / (2 * count), count - 2)
        if deviates.max() > (count - 1) * t / np.sqrt((count - 2 + t**2) * count):
            rejected = step
        removed.append(left.pop(deviates.argmax()))
    return sorted(removed[:rejected])


def heavy_tailed(seed):
    random = np.random.default_rng(seed)
    return random.standard_t(2, random.integers(13, 80))


def test_rosners_example(shared_data):
    values = pd.read_csv(shared_data / "classic" / "rosner.csv")["value"].to_numpy()
    assert flagged(GESD, values) == [5.34, 5.42, 6.01]
    assert removals(np.sort(values), 10).deviates[[0, 2]] == pytest.approx([3.1189, 3.1794], abs=1e-4)
    assert flagged(GESD, values, max_outliers=1) == []


@given(seed=st.integers(0, 10**6), alpha=st.sampled_from([0.001, 0.05, 0.4]), most=st.integers(1, 6))
def test_fences_flag_exactly_what_the_test_rejects(seed, alpha, most):
    values = heavy_tailed(seed)
    assert flagged(GESD, values, alpha=alpha, max_outliers=most) == rejected_by_textbook(values, alpha, most)


@given(seed=st.integers(0, 10**6))
def test_a_higher_alpha_never_widens_the_fences(seed):
    ordered = sample_of(heavy_tailed(seed))
    alphas = np.geomspace(1e-6, 0.5, 25)
    lower, upper = np.array([GESD.fences(ordered, settings(GESD, alpha=alpha)) for alpha in alphas])[:, :, 0].T
    assert (np.diff(lower) >= 0).all()
    assert (np.diff(upper) <= 0).all()


def test_each_fence_lies_where_one_more_value_would_be_rejected():
    for fence in fences(GESD, [*BELL, 50]):
        assert rejected_by_textbook([*BELL, fence * 1.001], 0.05, 1) == [fence * 1.001]
        assert rejected_by_textbook([*BELL, fence * 0.999], 0.05, 1) == []


def test_about_alpha_of_clean_columns_have_anything_flagged():
    assert flags(GESD, draw_columns(SHAPES["normal"], 100, 1500)).any(axis=1).mean() == pytest.approx(0.05, abs=0.02)


def test_equal_values_share_a_verdict_even_past_the_limit():
    assert flagged(GESD, [*BELL, 40, 40, 40], max_outliers=2) == [40, 40, 40]


def test_says_when_it_runs_out_of_values_to_test():
    values = [*BELL, 30, 40, 50]
    assert flagged(GESD, values, max_outliers=2) == [40, 50]
    assert "rejected all 2" in advice(GESD, values, max_outliers=2).text
    assert advice(GESD, values) is None


def test_a_limit_beyond_the_column_is_cut_to_fit():
    assert flagged(GESD, [*ONE_TO_NINE, 500], max_outliers=1000) == [500]


def test_flags_no_bills_among_zeros_and_offers_auto():
    values = [0] * 970 + list(range(10, 310, 10))
    assert flagged(GESD, values) == []
    assert advice(GESD, values).better == "auto"
