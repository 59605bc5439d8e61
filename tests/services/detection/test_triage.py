import math

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.rule_quality import HARDER_SHAPES, SHAPES, draw_columns
from outlierlab.services.detection.triage import Code, Slip, Triage, triage
from outlierlab.services.detection.triage.effect import effect_outside
from outlierlab.services.tables.table import Table

RANDOM = np.random.default_rng(0)
HEIGHTS = RANDOM.normal(170, 10, 2000).round(1)
BILLS = RANDOM.lognormal(5, 1, 2000).round(2)
RATINGS = RANDOM.integers(1, 6, 2000)

pytestmark = pytest.mark.filterwarnings("error")


def triage_of(*parts):
    values = np.concatenate([np.array(part, dtype=float) for part in parts])
    return triage(Table.from_arrow(pa.table({"x": values}))["x"])


def triage_file(path, **options):
    numbers = pd.read_csv(path, **options).select_dtypes("number").dropna(axis=1, how="all")
    return {name: triage_of(numbers[name]) for name in numbers}


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (HEIGHTS, {-200: 40}),
        (HEIGHTS, {-200: 18_000}),
        (HEIGHTS, {9999: 18_000}),
        (HEIGHTS, {999: 1}),
        (HEIGHTS, {-999: 300, 9999: 200}),
        (HEIGHTS - 170, {-999.9: 5}),
        (BILLS, {-1: 300}),
        (BILLS, {-99: 4}),
        (BILLS, {999_999: 7}),
        (RATINGS, {99: 60, 98: 20, 97: 5}),
        (RATINGS, {-9: 60, -8: 20}),
        (RATINGS, {-1: 60}),
    ],
    ids=lambda given: str(given) if isinstance(given, dict) else "",
)
def test_codes_are_found_with_their_counts(values, codes):
    found = triage_of(values, np.repeat(list(codes), list(codes.values())))
    assert found.codes == tuple(Code(value, count) for value, count in codes.items())
    assert found.slips == ()


def test_a_code_is_found_behind_a_wilder_value():
    assert triage_of(HEIGHTS, [9999] * 30, [123_456]).codes == (Code(9999, 30),)


@pytest.mark.parametrize(
    "values",
    [
        list(range(100)) * 5,
        list(range(1000)),
        [*BILLS, *[999] * 200, *[99] * 200, *[100] * 200, *[0] * 900],
        [-1, 0, 1] * 50,
        [-1, 1] * 50,
        list(range(-1, 30)) * 9,
        list(range(-200, 200, 10)) * 5,
        [9.99] * 50 + [14.99] * 30 + [19.99] * 30 + [99.99] * 25,
        [10] * 50 + [25] * 30 + [99] * 25,
        [-999] * 20,
    ],
)
def test_a_real_value_is_not_taken_for_a_code(values):
    assert triage_of(values).codes == ()


@pytest.mark.parametrize("factor", [100, 1000])
@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("count", [1, 12, 150])
def test_slips_are_found_with_their_factor_and_count(factor, sign, count):
    slipped = sign * factor * HEIGHTS[:count]
    (slip,) = triage_of(sign * HEIGHTS, slipped).slips
    assert (slip.factor, slip.count) == (factor, count)
    assert slip.example in slipped


def test_both_factors_can_turn_up_in_one_column():
    slips = triage_of(HEIGHTS, [16_000, 17_000, 18_000], [165_000, 175_000]).slips
    assert slips == (Slip(100, 3, 17_000), Slip(1000, 2, 175_000))


def test_slips_are_found_among_skewed_bills_and_zeros():
    (slip,) = triage_of(BILLS, np.zeros(9000), 100 * BILLS[BILLS > 150][:20]).slips
    assert (slip.factor, slip.count) == (100, 20)


def test_many_slips_are_found_where_they_overlap_a_long_tail():
    bills = np.random.default_rng(1).lognormal(5, 1, 300_000)
    (slip,) = triage_of(bills, 100 * bills[:15_000]).slips
    assert slip.factor == 100
    assert 7_500 < slip.count <= 15_000


def test_a_cluster_only_a_few_times_larger_is_no_slip():
    assert triage_of(np.linspace(1, 100, 2000), [400] * 60).slips == ()


def test_no_slip_is_claimed_where_almost_any_size_is_ordinary():
    assert triage_of(np.geomspace(1, 10_000, 2000), [5e6] * 20).slips == ()


def test_an_outlier_that_no_factor_explains_is_no_slip():
    found = triage_of(HEIGHTS, [1700, 5e8])
    assert found.slips == ()
    assert found.weight > 1


@pytest.mark.parametrize("name", [*SHAPES, *HARDER_SHAPES])
def test_clean_columns_rarely_raise_an_alarm(name):
    found = [triage_of(column) for column in draw_columns((SHAPES | HARDER_SHAPES)[name], columns=20)]
    assert sum(bool(one.codes or one.slips or one.zeros) for one in found) <= (0 if name in SHAPES else 2)


def test_errors_outrank_a_long_tail_which_outranks_nothing():
    long_tail = triage_of(np.random.default_rng(0).lognormal(0, 2, 20_000)).weight
    errors = [triage_of(HEIGHTS, extra).weight for extra in ([0, 0], [17_000], [-1] * 5, [np.inf], [450])]
    assert min(errors) > long_tail > triage_of(RATINGS).weight == 0


def test_the_weight_does_not_depend_on_the_unit():
    values = np.append(HEIGHTS, [450, 700])
    assert triage_of(values * 1e-9).weight == pytest.approx(triage_of(values).weight)


def test_the_effect_on_a_long_column_is_close_to_that_from_every_value():
    values = np.sort(np.random.default_rng(0).lognormal(0, 1.5, 500_000))
    inside = values[:-20_000]
    exact = math.log2(values.std() / inside.std()) + math.log2(1 + (values.mean() - inside.mean()) / inside.std())
    assert effect_outside(values, 0, len(inside)) == pytest.approx(exact, rel=0.01)


@pytest.mark.parametrize("values", [[], [np.nan], [4], [4] * 9])
def test_a_column_without_a_spread_has_nothing_to_report(values):
    assert triage_of(values) == Triage()


@given(st.lists(st.floats() | st.sampled_from([0, 0, 1, 2, -1, -200, 99, 9999]), max_size=60))
def test_any_numbers_get_a_finite_weight(values):
    assert 0 <= triage_of(values).weight < math.inf


def test_every_air_quality_column_offers_its_code(shared_data):
    found = triage_file(shared_data / "real" / "air_quality_uci.csv", sep=";", decimal=",")
    assert [[code.value for code in one.codes] for one in found.values()] == [[-200]] * 13
    assert found["NMHC(GT)"].codes == (Code(-200, 8443),)


def test_the_diamonds_dimensions_come_first(shared_data):
    found = triage_file(shared_data / "real" / "diamonds.csv")
    assert set(sorted(found, key=lambda name: found[name].weight)[-3:]) == set("xyz")
    assert [found[name].zeros for name in "xyz"] == [8, 7, 20]


@pytest.mark.parametrize("name", ["titanic.csv", "real/ames.csv", "real/diamonds.csv", "real/penguins_raw.csv"])
def test_real_files_without_codes_or_slips_raise_no_alarm(shared_data, name):
    assert [column for column, one in triage_file(shared_data / name).items() if one.codes or one.slips] == []
