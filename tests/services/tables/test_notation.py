import numpy as np
import pyarrow as pa
import pytest

from outlierlab.services.base.wording import number
from outlierlab.services.tables.table import Table


def notation(name, values):
    return Table.from_arrow(pa.table({name: values}))[name].notation


@pytest.mark.parametrize(("centre", "spread"), [(51.5074, 1e-3), (-0.12761, 1e-5), (1013.2, 0.5), (3e-7, 1e-12)])
def test_the_quartiles_read_apart_and_close_to_their_values(centre, spread):
    values = np.append(np.random.default_rng(0).normal(centre, spread, 500), [0, np.nan, np.inf])
    write = notation("x", values)
    for value in np.nanquantile(values, [0.25, 0.5, 0.75]):
        assert float(write(value).replace(",", "")) == pytest.approx(value, abs=spread / 10, rel=0)


def test_years_take_no_comma_although_one_is_mistyped():
    write = notation("Garage Yr Blt", [*range(1950, 2010), 2207, None])
    assert (write(2207), write.exact(2207), write.pair(1978.13, 1978.04)) == ("2207", "2207", ("1978.1", "1978"))
    assert notation("price", list(range(1950, 2010)))(2207) == "2,207"


@pytest.mark.parametrize("values", [[7.25, 14.45, 31.3, 512.3292], [0, 0, 0], [float("nan")], [-1.7e308, 1.7e308]])
def test_an_ordinary_column_reads_as_any_number(values):
    assert [notation("x", values)(value) for value in (33.29548, 12345.678)] == [number(33.29548), "12,346"]
