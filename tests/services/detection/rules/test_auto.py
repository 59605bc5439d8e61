import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.rule_quality import HARDER_SHAPES, SHAPES, draw_columns, flags, slips_found
from outlierlab.services.detection.rules import Auto
from tests.services.detection.rules.cases import ONE_TO_NINE, advice, fences, flagged, grouped, settings

AUTO = Auto()
EVEN_SHARES = (np.arange(20_000) + 0.5) / 20_000
BILLS = np.random.default_rng(0).lognormal(5, 1, 500).round(2)

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    ("ordinary", "outliers"),
    [
        (ONE_TO_NINE, [500]),
        (ONE_TO_NINE, [1e9]),
        (ONE_TO_NINE, [900, 1000]),
        (ONE_TO_NINE, []),
        ([1, 2, 3, 4], [100]),
        ([1, 2], [100]),
        ([1, 100], []),
        ([2] * 7 + [3, 4], [90]),
        ([9.99] * 99, [999]),
        ([9.99] * 980, [999] * 20),
        ([0.3] * 50 + [0.1 + 0.2] * 5, []),
        ([0] * 99 + [1], []),
        ([0] * 97 + [12, 40, 150], []),
        ([0] * 50 + [1] * 50, [100]),
        (list(range(1990, 2025)) * 3, [199, 20210]),
        ([0] * 4500 + BILLS.tolist(), [250_000]),
        ([1] * 10 + [2] * 2 + [3] * 8 + [4] * 380 + [5] * 600, [55]),
        ([1, 2, 2] + [3] * 9 + [4] * 70 + [5] * 300 + [6] * 250 + [7] * 200 + [8] * 120 + [9] * 40, []),
        (np.repeat([1, 2, 3, 4, 6, 12, 24, 48, 100], [400, 150, 80, 70, 100, 120, 50, 20, 10]).tolist(), [2400]),
    ],
    ids=lambda values: f"{len(values)} to {max(values, default=0):g}",
)
def test_flags_exactly_the_outliers(ordinary, outliers):
    assert flagged(AUTO, ordinary + outliers) == outliers


@pytest.mark.parametrize("name", SHAPES)
def test_spares_clean_columns_and_finds_hundredfold_slips(name):
    columns = draw_columns(SHAPES[name], columns=10)
    assert flags(AUTO, columns).mean(axis=1).max() <= 0.005
    assert slips_found(AUTO, columns, 100) >= 0.95


@pytest.mark.parametrize("name", [name for name in HARDER_SHAPES if "Cauchy" not in name])
def test_spares_harder_clean_shapes(name):
    assert flags(AUTO, draw_columns(HARDER_SHAPES[name], columns=10)).mean() <= 0.005


@pytest.mark.parametrize("name", [name for name in SHAPES if name != "mostly zero"])
def test_slips_in_a_tenth_of_the_rows_do_not_hide_each_other(name):
    assert slips_found(AUTO, draw_columns(SHAPES[name], columns=5), 100, share=0.1) >= 0.95


@pytest.mark.parametrize("rows", [5, 10, 30])
@pytest.mark.parametrize("name", ["normal", "lognormal"])
def test_short_clean_columns_are_mostly_spared(name, rows):
    assert flags(AUTO, draw_columns(SHAPES[name], rows, 500)).mean() <= 0.02


@pytest.mark.parametrize("threshold", [1, 2, 3, 3.5])
def test_the_threshold_counts_standard_deviations_on_a_bell_curve(threshold):
    found = fences(AUTO, stats.norm.ppf(EVEN_SHARES), threshold=threshold)
    assert found == pytest.approx((-threshold, threshold), abs=0.03)


def test_the_threshold_counts_standard_deviations_of_the_logs_on_a_lognormal():
    found = fences(AUTO, np.exp(0.7 * stats.norm.ppf(EVEN_SHARES)))
    assert np.log(found) / 0.7 == pytest.approx([-3.5, 3.5], abs=0.05)


def test_negating_a_column_mirrors_its_fences():
    lower, upper = fences(AUTO, BILLS[1:])
    assert fences(AUTO, -BILLS[1:]) == pytest.approx((-upper, -lower))


def test_temperatures_just_below_zero_are_ordinary():
    temperatures = stats.gamma.ppf(EVEN_SHARES, 6) * 3 - 3.5
    assert fences(AUTO, temperatures)[0] < temperatures[0] < 0


def test_two_spikes_leave_the_other_values_their_spread():
    hours = [0] * 500 + [40] * 440 + np.random.default_rng(0).normal(35, 10, 60).tolist()
    assert flagged(AUTO, [*hours, 400]) == [400]


@pytest.mark.parametrize(("coded", "caught"), [(20, True), (300, True), (4500, False)])
def test_a_code_does_not_move_the_fences_and_is_flagged_unless_it_is_most_of_the_column(coded, caught):
    values = [-200] * coded + BILLS.tolist()
    assert fences(AUTO, values)[1] == fences(AUTO, BILLS)[1]
    assert (-200 in flagged(AUTO, values)) == caught
    found = advice(AUTO, values)
    assert "missing-value code" in found.text
    assert ("do not flag it" in found.text) != caught


def test_groups_of_different_kinds_are_each_judged_as_they_would_be_alone():
    random = np.random.default_rng(1)
    groups = [draw(random, 700) for draw in (SHAPES | HARDER_SHAPES).values()]
    groups += [[], [-999] * 80 + ONE_TO_NINE, [*ONE_TO_NINE, 9999], [5] * 9 + [500], [3]]
    together = np.array(AUTO.fences(grouped(groups), settings(AUTO))).T
    np.testing.assert_allclose(together, [fences(AUTO, group) for group in groups], rtol=1e-12)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("normal", "roughly symmetric"),
        ("lognormal", "long tail of high values"),
        ("left-skewed", "long tail of low values"),
        ("rating", "only 5 different values"),
        ("mostly zero", "90% of x is 0"),
        ("t, 3 df, around 20", "both sides"),
    ],
)
def test_says_what_it_made_of_the_column(name, words):
    assert words in advice(AUTO, draw_columns((SHAPES | HARDER_SHAPES)[name], columns=1)[0]).text


def test_finds_the_impossible_diamonds_and_little_else(shared_data):
    diamonds = pd.read_csv(shared_data / "real" / "diamonds.csv").select_dtypes("number")
    found = {name: flagged(AUTO, diamonds[name]) for name in diamonds}
    assert [found[name].count(0) for name in "xyz"] == [8, 7, 20]
    assert 58.9 in found["y"]
    assert max(map(len, found.values())) <= 0.005 * len(diamonds)
