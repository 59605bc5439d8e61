import numpy as np
import pytest

from outlierlab.services.reading.roles import role_of

RANDOM = np.random.default_rng(0)
MINUTES = RANDOM.integers(300, 1440, 500)
CLOCK = MINUTES // 60 * 100 + MINUTES % 60
MEASUREMENTS = {
    "counts": [*RANDOM.poisson(30, 200), 400],
    "steady": [*RANDOM.normal(2500, 6, 30).round(), 9000],
    "long tail": [*RANDOM.lognormal(5, 0.8, 300).round(), 90_000],
    "rounded": [*RANDOM.normal(600, 90, 300).round(-1), 7001],
}
NAMES = "x id customer_id zip V_ref minutes_on_phone sort_key code year month hour air_time flight order_no date"


def role(name, values):
    return role_of(name, np.array(values, float))


@pytest.mark.parametrize("name", NAMES.split())
@pytest.mark.parametrize("kind", MEASUREMENTS)
def test_no_name_keeps_a_measurement_from_being_checked(name, kind):
    assert role(name, MEASUREMENTS[kind]) is None


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("x", [*range(1, 10), 500]),
        ("x", [1, 2, 3, 4, 5]),
        ("x", [*range(1, 500), 9000, *range(501, 1000)]),
        ("paid", [10, 25, 3]),
        ("Order", [3, 1, 7]),
        ("index", [101.5, 102.5, 103.5]),
        ("Sample count", [4, 9, 2]),
        ("lines of code", [400, 900, 20]),
        ("minutes_on_phone", RANDOM.integers(0, 60, 40)),
        ("coffees_a_day", RANDOM.poisson(3, 200)),
        ("tenure_month", RANDOM.poisson(5, 200).clip(max=12)),
        ("stays_in_week_nights", [*RANDOM.poisson(3, 200), 50]),
        ("calls per day", RANDOM.poisson(8, 99)),
        ("weight", sorted([50, 52, 53, 54, 60, 61, 70, 71, 72, 90, 91])),
        ("claims", [0, 1] * 5000 + [7, 0]),
        ("share", [0.0, 1.0] * 500 + [0.5]),
        ("late", [None] * 500 + [3, 8]),
        ("x", [1.0, float("inf")]),
        ("pack", RANDOM.choice([50, 100, 150, 200, 250, 500, 1000], 200)),
        ("year built", [*RANDOM.integers(1900, 2011, 9000), 2207, 2006]),
    ],
)
def test_measurements_have_no_role(name, values):
    assert role(name, values) is None


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("id", [7, 3, 9], "id"),
        ("ID", [*RANDOM.integers(60_000, 1_400_000, 300), 8_233_704, 13_454_352], "id"),
        ("Mo Sold", RANDOM.normal(6.5, 2.7, 500).round().clip(1, 12), "date"),
        ("hour", RANDOM.normal(9, 2, 500).round(), "date"),
        ("customer_ID", [7.0, None, 9.0], "id"),
        ("userid", RANDOM.integers(1, 900, 3000), "id"),
        ("Transaction number", [5100080972, 1700097407], "id"),
        ("zip", [94110, 10001], "id"),
        ("flight", RANDOM.choice(RANDOM.exponential(1500, 300).round(), 5000), "id"),
        ("Column 1", range(1000), "id"),
        ("Order", [1, 2, 3, 5, 6], "id"),
        ("x", RANDOM.integers(10**11, 10**12, 50), "id"),
        ("survived", [0, 1, None, 1], "flag"),
        ("x", CLOCK, "clock"),
        ("x", CLOCK * 100 + MINUTES % 59, "clock"),
        ("dep_time", CLOCK[:12], "clock"),
        ("x", RANDOM.integers(1969, 2009, 300), "year"),
        ("Jahr", [1848, 1871, 1914], "year"),
        ("x", [*range(1, 13)] * 9, "date"),
        ("day", [*RANDOM.integers(1, 32, 50), 99], "date"),
        ("x", 20260100 + RANDOM.integers(1, 32, 40), "date"),
        ("x", [None, None], "empty"),
    ],
)
def test_labels_are_told_by_their_values(name, values, expected):
    assert role(name, values) == expected
