import numpy as np
import pytest
from hypothesis import given
from scipy import stats

from outlierlab.services.detection.rules import Mad
from tests.services.detection.rules.cases import ONE_TO_NINE, advice, fences, flagged, ordinary_values


@given(ordinary_values)
def test_fences_match_scipy(values):
    median, reach = np.median(values), 3 * 1.4826 * stats.median_abs_deviation(values)
    expected = (median - reach, median + reach) if reach else (-np.inf, np.inf)
    assert fences(Mad(), values, threshold=3) == pytest.approx(expected)


def test_finds_what_the_z_score_cannot_in_ten_values():
    assert flagged(Mad(), [*ONE_TO_NINE, 1e9]) == [1e9]


def test_flags_no_bills_among_zeros_and_offers_auto():
    values = [0] * 90 + list(range(10, 110, 10))
    assert flagged(Mad(), values) == []
    assert advice(Mad(), values).better == "auto"
