import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.rule_quality import HARDER_SHAPES, SHAPES, draw_columns, flags, slips_found
from outlierlab.services.base.wording import number
from outlierlab.services.detection.rules import Auto
from tests.services.detection.rules.cases import ONE_TO_NINE, advice, fences, flagged, grouped, settings

AUTO = Auto()
EVEN_SHARES = (np.arange(20_000) + 0.5) / 20_000
BILLS = np.random.default_rng(0).lognormal(5, 1, 500).round(2)

pytestmark = pytest.mark.filterwarnings("error")


def with_cluster(share, factor=1, shift=0, rows=1000, shape="normal"):
    """The cluster comes first."""
    values = draw_columns(SHAPES[shape], rows, 1)[0]
    return np.where(np.arange(rows) < round(share * rows), values * factor + shift, values)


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
        ([0] * 200, [1_000_000]),
        ([0] * 20, [-500]),
        ([0] * 1000, [40_000, 1e6, 1e6]),
        ([0] * 5000 + [1] * 3, []),
        ([0] * 960 + [25] * 40, []),
        ([0] * 18 + [40, 150], []),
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
    groups += [[0] * 200 + [1e6], with_cluster(0.2, 100), with_cluster(0.2, 0.01), with_cluster(0.4, 100)]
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


@pytest.mark.parametrize("factor", [100, 1000, 0.01, -100])
@pytest.mark.parametrize("share", [0.125, 0.126, 0.2, 0.24])
def test_a_minority_of_another_order_of_magnitude_is_flagged(share, factor):
    values = with_cluster(share, factor)
    assert set(values[: round(share * 1000)]) <= set(found := flagged(AUTO, values))
    assert len(found) <= share * 1000 + 3


@pytest.mark.parametrize(
    "cluster",
    [
        *({"factor": factor, "rows": rows} for factor in (10, 100, 0.01, -1, 0) for rows in (40, 1000, 30_000)),
        *({"shift": shift} for shift in (60, 100, 1e6, -60, -80)),
        *({"factor": factor, "shape": shape} for factor in (100, 1000) for shape in ("count", "gamma", "rating")),
        *({"factor": factor, "shape": "lognormal"} for factor in (1000, 0.001)),
        {"factor": 0, "shift": 5000},
    ],
    ids=str,
)
def test_a_cluster_is_flagged_or_named_at_every_share(cluster):
    for share in (0.05, 0.08, 0.12, 0.13, 0.18, 0.24, 0.26, 0.33, 0.45, 0.5):
        values = with_cluster(share, **cluster)
        caught = np.isin(values[: round(share * len(values))], flagged(AUTO, values)).mean()
        assert caught > 0.5 or "separate clusters" in advice(AUTO, values).text, share


@pytest.mark.parametrize("factor", [100, 0.01])
@pytest.mark.parametrize("share", [0.13, 0.3, 0.5])
def test_a_cluster_that_overlaps_a_long_tail_is_named(share, factor):
    assert "separate clusters" in advice(AUTO, with_cluster(share, factor, shape="lognormal")).text


def test_clusters_are_named_with_their_shares_and_the_way_on():
    usual = np.linspace(90, 110, 100)
    text = advice(AUTO, [*usual] * 7 + [*100 * usual] * 3).text
    assert "two separate clusters: 30% of its values lie from 9,000 to 11,000, and the rest from 90 to 110." in text
    assert "group by" in text


def test_the_clearest_gap_is_named_first_and_a_few_negative_values_do_not_hide_it():
    degrees = np.append(stats.norm.ppf(EVEN_SHARES[10::20], 16, 5).clip(1, 30).round(1), -1.5)
    assert "50% of its values lie from -1,500 to 30, and the rest from 1,000 to 30,000." in (
        advice(AUTO, [*degrees, *1000 * degrees, 30_000, 30_000, 30_000]).text
    )


WIDE = {
    "two humps": lambda random: np.append(40 + 300 * random.beta(0.7, 2, 550), 680 - 280 * random.beta(2, 3, 450)),
    "even in logs": lambda random: 30 ** random.random(1000),
    "months": lambda random: random.integers(1, 13, 1000),
    "mostly ones": lambda random: random.choice(10, 1000, p=[0.55, *[0.05] * 9]) + 1,
}


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("factor", [100, 0.01])
@pytest.mark.parametrize("name", WIDE)
def test_no_share_of_errors_in_a_wide_column_goes_unreported(name, factor, sign):
    random = np.random.default_rng(0)
    for count in (*range(20, 500, 10), *range(121, 135)):
        values = sign * random.permutation(WIDE[name](random)).astype(float).round()
        values[:count] *= factor
        errors, rest = (f"from {number(part.min())} to {number(part.max())}" for part in np.split(values, [count]))
        named = f"lie {errors}, and the rest {rest}." in advice(AUTO, values).text
        assert named or set(values[:count]) <= set(flagged(AUTO, values)), count


def test_further_gaps_are_named_too():
    usual = np.linspace(90, 110, 100)
    text = advice(AUTO, [*usual, *10 * usual, *1000 * usual]).text
    assert "from 90,000 to 110,000, and the rest from 90 to 1,100. It divides again between 110 and 900." in text


@pytest.mark.parametrize("rows", [50, 300, 5000])
@pytest.mark.parametrize("name", ["lognormal", "exponential", "lognormal, σ 2", "Pareto, α 1.5"])
def test_a_clean_long_tail_has_no_gaps(name, rows):
    columns = draw_columns((SHAPES | HARDER_SHAPES)[name], rows, 50)
    assert sum("clusters" in advice(AUTO, column).text for column in [*columns, *columns.round()]) <= 4


@pytest.mark.parametrize("sign", [1, -1])
def test_says_what_it_spares_beside_a_point_mass(sign):
    text = advice(AUTO, sign * np.array([0] * 194 + [9e5, 1e6, 1e6, 1.5e6, 2e6, 3e6, 1e12])).text
    assert f"Not flagged: 6 other values, reaching {sign * 3_000_000:,}. To flag such values, use a range." in text


def test_a_flagged_cluster_does_not_hide_one_that_is_spared():
    assert "separate clusters" in advice(AUTO, [*with_cluster(0.4, 3), *[1e9] * 50]).text


@pytest.mark.parametrize(
    ("few", "many"),
    [
        ([91, 99, 110], [615] * 57),
        ([1e6] * 5, [0] * 5000),
        ([1e6] * 5, [0] * 500_000),
        ([0.003, 0.004, 0.005], [1, 2, 3, 4, 4, 5, 5, 5] * 100),
        (np.geomspace(0.3, 20, 27), [0] * 800 + [*300 * np.ceil(stats.expon.ppf(EVEN_SHARES[::33], scale=15))]),
    ],
    ids=["beside a constant", "among zeros", "among many zeros", "below ratings", "below coarse amounts"],
)
def test_a_small_cluster_is_flagged_or_named(few, many):
    values = [*few, *many]
    assert set(few) <= set(flagged(AUTO, values)) or "separate clusters" in advice(AUTO, values).text


def test_a_daily_cycle_is_no_clusters():
    hours = np.arange(744)
    degrees = 62 + 6 * np.sin(hours * np.pi / 12) + 1.5 * np.cos(hours * np.pi / 6 + 3) + hours / 744
    assert "clusters" not in advice(AUTO, degrees.round(1)).text


def test_a_long_tail_of_repeated_values_is_no_clusters():
    random = np.random.default_rng(0)
    columns = [[*random.choice(random.lognormal(0, 1.3, 75).round(2), 2000), *[0] * 4000] for _ in range(40)]
    assert sum("clusters" in advice(AUTO, column).text for column in columns) <= 2


def test_standard_scores_are_not_split_at_zero():
    counts = np.random.default_rng(0).normal(0, 9, 2000).round()
    assert "clusters" not in advice(AUTO, (counts + 0.03) / 9).text


@pytest.mark.parametrize(("extra", "words"), [([-999] * 50, "missing-value code"), ([0] * 3000, "75% of x is 0")])
def test_clusters_are_named_beside_other_advice(extra, words):
    text = advice(AUTO, [*with_cluster(0.4, 100), *extra]).text
    assert "separate clusters" in text
    assert words in text


@pytest.mark.parametrize("name", [*SHAPES, "uniform", "Pareto, α 1.5", "capped at 100"])
def test_one_hump_is_seldom_taken_for_clusters(name):
    columns = draw_columns((SHAPES | HARDER_SHAPES)[name], 1000, 20)
    assert sum("clusters" in advice(AUTO, column).text for column in columns) <= 1


def test_heaps_at_round_numbers_are_no_clusters():
    values = np.random.default_rng(0).normal(57, 2, 5000)
    assert "clusters" not in advice(AUTO, [*values[:100].round(1), *values[100:].round()]).text


@pytest.mark.parametrize("values", [[0] * 200 + [1], [0] * 200 + [1e6], [0] * 990 + [1] * 10, [7] * 50 + [8]])
def test_says_where_it_finds_no_spread(values):
    assert "no spread" in advice(AUTO, values).text


@pytest.mark.parametrize("name", ["normal", "lognormal", "left-skewed", "uniform"])
@pytest.mark.parametrize("extra", [[], [5000], [-5000]])
def test_advice_on_tails_agrees_with_the_skew(name, extra):
    values = [*draw_columns((SHAPES | HARDER_SHAPES)[name], 1000, 1)[0], *extra]
    text, skew = advice(AUTO, values).text, pd.Series(values).skew()
    claims = {"high values": skew > 0, "low values": skew < 0, "symmetric": abs(skew) < 0.5, "a skew of": bool(extra)}
    assert [true for words, true in claims.items() if words in text] == [True]


def test_finds_the_impossible_diamonds_and_little_else(shared_data):
    diamonds = pd.read_csv(shared_data / "real" / "diamonds.csv").select_dtypes("number")
    found = {name: flagged(AUTO, diamonds[name]) for name in diamonds}
    assert [found[name].count(0) for name in "xyz"] == [8, 7, 20]
    assert 58.9 in found["y"]
    assert max(map(len, found.values())) <= 0.005 * len(diamonds)
