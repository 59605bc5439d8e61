import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from outlierlab.services.stats.distribution import Distribution
from outlierlab.services.stats.sorted_values import SortedValues


def assert_describes(distribution, values):
    series = pd.Series(values, dtype=float)
    finite, found = series[np.isfinite(series)], distribution.statistics
    assert (found.count, found.blank, found.infinite) == (len(finite), series.isna().sum(), np.isinf(series).sum())
    quantiles = [found.minimum, found.q1, found.median, found.q3, found.maximum]
    np.testing.assert_allclose(quantiles, finite.quantile([0, 0.25, 0.5, 0.75, 1]), rtol=1e-14)
    noise = 1e-12 * (finite.abs().max() if len(finite) else 0)
    assert [found.mean, found.sd] == pytest.approx([finite.mean(), finite.std()], rel=1e-9, abs=noise, nan_ok=True)
    assert found.total == pytest.approx(finite.sum(), rel=1e-9, abs=noise * len(finite))
    if finite.std() > 1e6 * noise:
        assert found.skew == pytest.approx(finite.skew(), rel=1e-6, abs=1e-6, nan_ok=True)


def of(values):
    return Distribution.of(SortedValues.of(np.array(values, dtype=float)), len(values))


cells = st.one_of(
    st.integers(-5, 5), st.floats(-1e6, 1e6).map(lambda x: round(x, 3)), st.sampled_from([np.nan, np.inf, 1e15])
)


@given(st.lists(cells, max_size=30), st.lists(cells, max_size=10), st.lists(cells, max_size=10))
def test_a_changed_distribution_equals_the_changed_column(staying, old, new):
    after = of(staying + old).changed(np.array(old, dtype=float), np.array(new, dtype=float))
    assert_describes(after, staying + new)
    finite = np.array([value for value in staying + new if np.isfinite(value)])
    edges = np.array([-3.0, 0, 2, 5])
    assert after.histogram(edges).tolist() == [(finite < -3).sum(), *np.histogram(finite, edges)[0], (finite > 5).sum()]


@pytest.mark.parametrize(
    ("lower", "upper"), [(-np.inf, np.inf), (0.3, 2.5), (1.0, 1.0001), (2, np.inf), (9e99, np.inf)]
)
def test_any_stretch_of_a_large_column_has_its_own_moments(lower, upper):
    values = np.append(np.random.default_rng(0).lognormal(size=200_000).round(4), 1e18)
    assert_describes(of(values).within(lower, upper), values[(values >= lower) & (values <= upper)])


@pytest.mark.parametrize("unit", [1e-300, 1e300])
def test_extreme_units_neither_overflow_nor_vanish(unit):
    found = of(np.array([1, 2, 3, 10]) * unit).statistics
    assert (found.mean / unit, found.sd / unit, found.skew) == pytest.approx((4, 4.0824829, 1.7636326))


def test_the_total_of_whole_numbers_is_exact():
    values = np.random.default_rng(1).integers(10**6, size=70_001)
    assert of(values).statistics.total == values.sum()


@given(st.lists(st.tuples(st.integers(0, 3), cells), max_size=60), st.floats(0, 1))
def test_group_quantiles_agree_with_pandas(rows, share):
    codes, values = np.array([code for code, _ in rows], dtype=int), np.array([value for _, value in rows], dtype=float)
    ordered = SortedValues.grouped(values, np.argsort(codes), np.bincount(codes, minlength=4))
    finite = pd.Series(values).where(np.isfinite(values))
    np.testing.assert_allclose(ordered.quantile(share), [finite[codes == code].quantile(share) for code in range(4)])
