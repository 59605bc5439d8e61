import numpy as np
import pandas as pd
import pytest

import outlierlab
from outlierlab.services.base.errors import InputError
from outlierlab.services.frames.conversion import table_of
from tests.services.frames.dtypes import BLANK, EVERY, LABELS, NESTED, NUMBERS, OUTLIER, ROWS, WHOLE

OTHERS = np.delete(np.arange(ROWS), OUTLIER)
READINGS = np.where(np.arange(ROWS) == 20, 500, np.linspace(10, 11, ROWS))


def frame_with(name):
    return pd.DataFrame({"odd": EVERY[name], "x": READINGS})


def results(frame, **options):
    yield outlierlab.clean(frame, method="iqr", **options)
    yield outlierlab.fit(frame, method="iqr", **options).apply(frame)
    yield outlierlab.clean(frame, method="iqr", test_size=0.25, **options)
    yield outlierlab.fit(frame, method="iqr", test_size=0.25, **options).apply(frame)


def cells(series, rows):
    listed = [None if pd.isna(cell) is True else cell for cell in series.tolist()]
    return [listed[row] for row in rows]


@pytest.mark.parametrize("name", EVERY)
@pytest.mark.parametrize("handling", ["cap", "trim"])
def test_a_bystander_keeps_its_dtype_and_its_cells(name, handling):
    frame = frame_with(name)
    for result in results(frame, columns="x", handling=handling):
        assert result["odd"].dtype == frame["odd"].dtype
        assert repr(cells(result["odd"], range(len(result)))) == repr(cells(frame["odd"], result.index))
    assert result["x"].max() < 500


@pytest.mark.parametrize("name", EVERY)
def test_the_default_columns_can_be_chosen_beside_any_type(name):
    assert outlierlab.clean(frame_with(name))["is_outlier"][20]
    assert outlierlab.OutlierTransformer().fit_transform(frame_with(name))["is_outlier"][20]


@pytest.mark.parametrize("name", NUMBERS | LABELS)
def test_the_fingerprint_follows_the_cells(name):
    parts = (EVERY[name][:-1], EVERY[name][:-1].copy(), EVERY[name][1:])
    first, again, shifted = (table_of(part.to_frame("odd")).fingerprint for part in parts)
    assert first == again != shifted


@pytest.mark.parametrize("name", NUMBERS)
@pytest.mark.parametrize(
    "options", [{"handling": "cap"}, {"handling": "impute", "fill": "mean"}], ids=["cap", "impute"]
)
def test_a_checked_column_changes_in_its_outlier_only(name, options):
    frame = frame_with(name)
    for result in results(frame, columns="odd", **options):
        assert cells(result["odd"], OTHERS) == cells(frame["odd"], OTHERS)
        assert cells(result["odd"], [0]) < cells(result["odd"], [OUTLIER]) < cells(frame["odd"], [OUTLIER])
        assert isinstance(result["odd"].dtype, pd.SparseDtype) == name.startswith("sparse")


@pytest.mark.parametrize("name", NUMBERS)
def test_a_checked_column_without_a_change_keeps_its_dtype(name):
    frame = frame_with(name)
    for result in results(frame, columns="odd", handling="cap", threshold=1000):
        assert result["odd"].dtype == frame["odd"].dtype


@pytest.mark.parametrize("name", LABELS | NESTED)
def test_checking_what_is_no_number_is_refused_by_name(name):
    with pytest.raises(InputError, match=r"'odd' holds .* needs number values"):
        outlierlab.clean(frame_with(name), columns="odd")


@pytest.mark.parametrize("name", NUMBERS | LABELS | BLANK)
def test_any_flat_type_can_group(name):
    # Row 20 is ordinary for the table, and far out for the rows that share its label.
    frame = frame_with(name).assign(x=np.where(np.arange(ROWS) == 20, 1000, READINGS + 1000 * (np.array(WHOLE) > 2)))
    for result in results(frame, columns="x", group_by="odd"):
        assert result["odd"].dtype == frame["odd"].dtype
        assert result["is_outlier"][20] == (name not in BLANK)


@pytest.mark.parametrize("name", NESTED)
def test_grouping_by_lists_or_records_is_refused_by_name(name):
    with pytest.raises(InputError, match="odd holds lists or records"):
        outlierlab.clean(frame_with(name), columns="x", group_by="odd")


def test_a_value_that_no_decimal_holds_is_refused_with_the_way_out():
    with pytest.raises(InputError, match=r"odd would need .* floats"):
        outlierlab.clean(frame_with("60 digits"), columns="odd", handling="impute", fill_value=1e70)


def test_a_column_that_cannot_be_read_is_refused_with_the_way_out():
    with pytest.raises(InputError, match=r"'odd' cannot be read .* Convert it"):
        outlierlab.clean(pd.DataFrame({"odd": pd.Series([1, 10**400], dtype=object)}))


def test_multiindex_columns_stay_one_and_are_named_by_their_tuples():
    labels = pd.MultiIndex.from_tuples([("a", 1), ("a", 2), ("b", 1)], names=["site", "probe"])
    frame = pd.DataFrame(np.array([READINGS, READINGS[::-1], np.arange(ROWS) % 2]).T, columns=labels)
    for result in results(frame, columns=[("a", 1)], group_by=("b", 1)):
        assert result.columns.names == ["site", "probe"]
        assert list(result.columns[:4]) == [*labels, ("is_outlier", "")]
        assert np.flatnonzero(result["is_outlier"]).tolist() == [20]
    assert outlierlab.clean(result).columns[-1] == ("is_outlier_2", "")
    pd.testing.assert_index_equal(outlierlab.clean(frame, handling="cap").columns, labels)
