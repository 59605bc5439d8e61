import numpy as np
import pytest
from hypothesis import given, settings
from scipy import stats
from statsmodels.stats import stattools

from outlierlab.services.detection.rules import AdjustedBoxplot, Iqr
from outlierlab.services.detection.rules.medcouple import medcouple
from tests.services.detection.rules.cases import fences, ordinary_values


def by_definition(values):
    return float(stattools.medcouple(np.array(values), use_fast=False))


@pytest.mark.parametrize("list_pairs", [True, False])
@settings(max_examples=300)
@given(values=ordinary_values.filter(lambda values: len(values) > 1))
def test_medcouple_matches_statsmodels_ties_included(values, list_pairs):
    assert medcouple(np.sort(values), list_pairs) == pytest.approx(by_definition(values), abs=1e-12)


@pytest.mark.parametrize("decimals", [0, 1, 12])
@pytest.mark.parametrize("count", [2000, 2001])
def test_medcouple_matches_statsmodels_on_longer_columns(count, decimals):
    values = np.sort(np.random.default_rng(count).lognormal(1, 1, count).round(decimals))
    assert medcouple(values) == pytest.approx(by_definition(values), abs=1e-12)


def test_medcouple_of_a_million_exponential_values_is_a_third():
    assert medcouple(stats.expon.ppf((np.arange(10**6) + 0.5) / 10**6)) == pytest.approx(1 / 3, abs=1e-5)


def test_fences_lean_towards_the_long_tail():
    values = np.random.default_rng(0).lognormal(0, 1, 300)
    lean, (q1, q3) = by_definition(values), np.quantile(values, [0.25, 0.75])
    lower, upper = q1 - 1.5 * np.exp(-4 * lean) * (q3 - q1), q3 + 1.5 * np.exp(3 * lean) * (q3 - q1)
    assert fences(AdjustedBoxplot(), values) == pytest.approx((lower, upper))
    assert fences(AdjustedBoxplot(), -values) == pytest.approx((-upper, -lower))


def test_symmetric_values_get_the_usual_boxplot():
    assert fences(AdjustedBoxplot(), range(21)) == fences(Iqr(), range(21))
