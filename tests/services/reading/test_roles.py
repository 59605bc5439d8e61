from decimal import Decimal

import pyarrow as pa
import pytest

from outlierlab.services.reading.roles import is_measure


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("x", [*range(1, 10), 500]),
        ("x", [*range(1, 1000), 5000]),
        ("x", [1, 2, 3, 4, 5]),
        ("x", [*range(1, 500), 9000, *range(501, 1000)]),
        ("paid", [10, 25, 3]),
        ("humid", [40, 55, 61]),
        ("Order", [3, 1, 7]),
        ("index", [101.5, 102.5, 103.5]),
        ("Sample count", [4, 9, 2]),
        ("number of calls", [4, 9, 2]),
        ("lines of code", [400, 900, 20]),
        ("weight", sorted([50, 52, 53, 54, 60, 61, 70, 71, 72, 90, 91])),
        ("claims", [0, 1] * 500 + [7]),
        ("share", [0.0, 1.0] * 500 + [0.5]),
        ("late", [None] * 500 + [3, 8]),
        ("price", [Decimal("1.50"), Decimal("2.25")]),
        ("x", [1.0, float("inf")]),
    ],
)
def test_measurements_are_measures(name, values):
    assert is_measure(name, pa.chunked_array([values]))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("id", [7, 3, 9]),
        ("PassengerId", [7, 3, 9]),
        ("customer_ID", [7.0, None, 9.0]),
        ("userid", [7, 3, 9]),
        ("Transaction number", [5100080972, 1700097407]),
        ("zip", [94110, 10001]),
        ("Column 1", list(range(1000))),
        ("Order", [1, 2, 3, 5, 6]),
        ("survived", [0, 1, None, 1]),
        ("flag", [0.0, 1.0, 1.0]),
    ],
)
def test_ids_counters_and_flags_are_not(name, values):
    assert not is_measure(name, pa.array(values))
