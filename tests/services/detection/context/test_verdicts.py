"""Which cells `context` flags, and which it leaves."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.clean_tables import CLEAN
from tests.services.detection.context.examples import (
    REFERENCE,
    cells,
    changed,
    houses,
    invoices,
    needs_reference,
    people,
    reason,
    stage_of,
    worth,
)
from tests.strategies import frames


def test_a_value_that_is_ordinary_alone_is_found_and_its_neighbours_are_not_blamed():
    frame = houses()
    row = frame.query("town == 'Cole' and 100 < area < 130").index[0]
    frame = changed(frame, row, price=frame["price"].median())
    stage = stage_of(frame, columns=["area", "rooms", "price"])
    assert cells(stage) == {(row, "price")}
    assert not stage_of(frame, method="auto", columns="price").flagged[row]
    assert stage.flags.expected("price", np.array([row]))[0] == pytest.approx(worth(frame)[row], rel=0.08)


def test_expected_values_follow_the_true_relation():
    frame = houses()
    expected = stage_of(frame).flags.expected("price", slice(None))
    assert np.quantile(np.abs(expected / worth(frame) - 1), 0.95) < 0.04


@pytest.mark.parametrize("name", ["units", "price", "net", "freight", "total"])
@pytest.mark.parametrize("factor", [10, 0.1])
def test_in_exact_sums_and_products_the_wrong_cell_alone_is_blamed(name, factor):
    frame = invoices()
    assert cells(stage_of(changed(frame, 40, **{name: frame[name][40] * factor}))) == {(40, name)}


def test_two_wrong_cells_in_one_row_are_both_found():
    frame = people()
    stage = stage_of(changed(frame, 7, height=frame["height"][7] * 10, weight=frame["weight"][7] / 10))
    assert cells(stage) == {(7, "height"), (7, "weight")}


def test_cells_that_are_wrong_together_do_not_vouch_for_each_other():
    frame = houses().assign(plot=lambda own: own["area"] * 3 + own.index % 7)
    found = cells(stage_of(changed(frame, 7, area=0, plot=0), columns=["area", "plot", "price", "rooms"]))
    assert found == {(7, "area"), (7, "plot")}


def test_a_row_that_is_larger_than_any_other_in_every_way_is_left():
    frame = invoices()
    assert not cells(stage_of(changed(frame, 7, units=30, price=150, net=4500, freight=90, total=4590)))


def test_a_wrong_cell_in_an_unchecked_column_gets_no_checked_one_flagged():
    frame = people()
    stage = stage_of(changed(frame, 7, weight=frame["weight"][7] * 10), columns="told weight")
    assert not cells(stage)
    assert "without weight, which is not flagged here" in stage.flags.explain(np.array([7]), "told weight")[0]


def test_a_large_value_that_its_row_explains_is_left():
    random = np.random.default_rng(0)
    miles = {f"city {i}": far for i, far in enumerate(random.integers(200, 900, 30))} | {"island": 4983}
    to = random.choice(list(miles), 3000, p=[0.995 / 30] * 30 + [0.005])
    frame = pd.DataFrame({"to": to, "miles": pd.Series(to).map(miles)})
    frame["minutes"] = (frame["miles"] / 8 * random.normal(1, 0.05, 3000) + 15).round()
    assert stage_of(frame, method="auto").flagged[to == "island"].all()
    assert not stage_of(frame).flagged.any()


def test_a_category_too_rare_for_the_sample_and_last_in_the_file_is_still_learned():
    random = np.random.default_rng(0)
    to = np.repeat(["near", "middle", "far", "island"], [100_000, 100_000, 99_985, 15])
    miles = pd.Series(to).map({"near": 200, "middle": 500, "far": 900, "island": 50_000}) * random.normal(
        1, 0.03, 300_000
    )
    assert cells(stage_of(changed(pd.DataFrame({"to": to, "miles": miles}), 9, miles=900))) == {(9, "miles")}


def test_a_category_alone_can_tell_a_value_although_its_rows_repeat():
    prices = {f"item {i}": 5.0 + 3 * i for i in range(20)}
    frame = pd.DataFrame({"item": [*prices] * 40}).assign(price=lambda own: own["item"].map(prices))
    wrong = frame.index[3:100:20] + np.arange(5)
    frame.loc[wrong, "price"] *= 3
    assert cells(stage_of(frame)) == {(row, "price") for row in wrong}


def test_parts_of_dates_inform():
    random, days = np.random.default_rng(0), pd.date_range("2024-01-01", periods=700)
    frame = pd.DataFrame({"day": days, "sales": np.where(days.day_of_week > 4, 900, 300) + random.normal(0, 15, 700)})
    stage = stage_of(changed(frame, 5, sales=300))
    assert cells(stage) == {(5, "sales")}
    assert reason(stage, "sales", 5).endswith("given day on a Saturday")


def test_the_band_is_as_wide_as_each_row_needs():
    random, loose = np.random.default_rng(0), np.arange(4000) % 2 == 0
    level = random.uniform(800, 1600, 4000)
    frame = pd.DataFrame({"meter": np.where(loose, "old", "new"), "level": level})
    frame["reading"] = level + np.where(loose, 200, 10) * random.normal(size=4000)
    frame.loc[[0, 1], "reading"] = level[:2] + 450
    assert cells(stage_of(frame, columns="reading")) & {(0, "reading"), (1, "reading")} == {(1, "reading")}


def test_one_wrong_row_in_twenty_does_not_spoil_what_is_learned():
    frame = houses()
    frame.loc[::20, "price"] *= 10
    assert cells(stage_of(frame, columns=["area", "price"])) == {(row, "price") for row in frame.index[::20]}


@pytest.mark.parametrize("share", [0.02, 0.035, 0.05, 0.1, 0.2])
@pytest.mark.parametrize(("make", "name", "factor"), [(invoices, "total", 100), (people, "weight", 2.20462)])
def test_a_slip_made_again_and_again_is_found_and_undone(make, name, factor, share):
    frame = make()
    wrong = frame.index[: int(share * len(frame))]
    stage = stage_of(changed(frame, wrong, **{name: frame[name][wrong] * factor}))
    assert cells(stage) == {(row, name) for row in wrong}
    assert np.isclose(stage.flags.corrected(name, wrong.to_numpy()), frame[name][wrong]).mean() > 0.95


def test_hundredfold_slips_in_a_loosely_predicted_long_tail_are_found():
    random = np.random.default_rng(0)
    size = random.normal(size=10_000)
    frame = pd.DataFrame({"size": size, "bill": 100 * np.exp(0.5 * size + 0.6 * random.normal(size=10_000))})
    frame.loc[::250, "bill"] *= 100
    ours, auto = (stage_of(frame, method=name, columns="bill").flagged[::250].sum() for name in ("context", "auto"))
    assert ours >= auto >= 39


def test_a_wrong_total_is_not_blamed_on_a_small_part_that_the_row_bears_out():
    frame = invoices()
    frame["weight"] = (frame["freight"] * np.random.default_rng(0).normal(2, 0.1, len(frame))).round(1)
    wrong = frame.index[::100]
    assert cells(stage_of(changed(frame, wrong, total=frame["total"][wrong] * 1.15))) == {(r, "total") for r in wrong}


def test_a_negative_value_is_flagged_unless_its_row_explains_it():
    frame = houses(40).assign(cost=lambda own: own["price"] * 0.6 + own["views"] * 100)
    frame = changed(changed(frame, 3, views=-150), 5, cost=frame["price"][5] * 1.1)
    stage = stage_of(frame.assign(gain=frame["price"] - frame["cost"]), columns=["views", "gain"])
    assert cells(stage) == {(3, "views")}


def test_a_small_category_with_its_own_ways_is_left():
    frame = invoices().assign(status="open")
    frame.loc[::120, ["status", "total"]] = "written off", 0
    assert not stage_of(frame, columns="total").flagged.any()


def test_no_band_is_far_wider_than_the_column_alone_would_give():
    frame = changed(houses(), 7, area=np.nan, town=None, rooms=np.nan, price=-5)
    stage, auto = stage_of(frame), stage_of(frame, method="auto", threshold=7)
    assert stage.flags.fences("price", np.array([7]))[1] < auto.flags.fences("price", slice(None))[1]


def test_honest_exceptions_to_an_equality_are_left_and_a_wild_one_is_not():
    random = np.random.default_rng(0)
    built = random.integers(1900, 2010, 2000)
    later = np.where(random.random(2000) < 0.2, random.exponential(15, 2000).round(), 0)
    frame = changed(pd.DataFrame({"house": built, "garage": built + later}), 9, house=2006, garage=2607)
    assert cells(stage_of(frame, columns="garage")) == {(9, "garage")}


def test_a_deviation_too_small_to_matter_is_left():
    frame = invoices()
    assert not cells(stage_of(changed(frame, 40, total=frame["total"][40] * 1.02)))


def test_a_clock_time_past_midnight_is_not_far_from_one_before_it():
    random = np.random.default_rng(0)
    start = random.integers(5 * 60, 22 * 60 + 5, 4000)
    end = (start + random.integers(100, 125, 4000)) % 1440
    frame = pd.DataFrame({"dep_time": start // 60 * 100 + start % 60, "arr_time": end // 60 * 100 + end % 60})
    assert 0 < (end < start).sum() < 40
    assert not cells(stage_of(frame, columns="arr_time"))


def test_zeros_that_mean_none_are_left_unless_the_row_foretells_them():
    frame = houses().assign(
        garage=lambda own: (own["area"] / 5).round().where(own.index % 3 > 0, 0) * (1 + own.index % 5 / 20)
    )
    assert not stage_of(frame, columns="garage").flagged.any()
    sums = invoices().assign(tax=lambda own: (own["net"] * (own.index % 4 > 0)).round(2))
    sums["tax twice"] = 2 * sums["tax"]
    assert (5, "tax twice") in cells(stage_of(changed(sums, 5, **{"tax twice": 0}), columns="tax twice"))


@pytest.mark.parametrize("count", [1, 8])
def test_a_wrong_discount_among_zeros_leaves_its_sound_share_alone(count):
    random = np.random.default_rng(0)
    price = random.uniform(1.5, 2.5, 1000).round(2)
    discount = random.choice([0, 0.1, 0.2, 0.4], 1000, p=[0.8, 0.07, 0.07, 0.06])
    frame = pd.DataFrame(
        {"price": price, "discount": discount, "paid": (price - discount).round(2), "share": discount / price}
    )
    wrong = frame.index[discount == 0][:count]
    assert cells(stage_of(changed(frame, wrong, discount=1.5))) == {(row, "discount") for row in wrong}


def test_a_missing_value_code_is_flagged_and_informs_nothing():
    frame = houses()
    frame.loc[::10, "area"] = -999
    assert cells(stage_of(frame, columns=["area", "price"])) == {(row, "area") for row in frame.index[::10]}


@pytest.mark.parametrize("make", [houses, invoices, people])
def test_a_blank_is_never_the_reason_for_a_flag(make):
    frame = make()
    checked = [name for name in frame.select_dtypes("number") if name != "views"]
    gappy = frame.mask(np.random.default_rng(1).random(frame.shape) < 0.15)
    assert len(cells(stage_of(gappy, columns=checked))) <= 1


@pytest.mark.parametrize("threshold", [3, 3.5, 5])
def test_where_nothing_predicts_a_column_it_is_auto(threshold):
    frame = changed(changed(houses(), 3, views=9000), 4, views=0.5)
    ours, auto = (stage_of(frame, method=name, columns="views", threshold=threshold) for name in ("context", "auto"))
    assert cells(ours) == cells(auto) >= {(3, "views")}
    assert "judged alone" in next(ours.flags.advice("views")).text


@pytest.mark.parametrize("shape", CLEAN)
def test_few_clean_cells_are_flagged(shape):
    frame = CLEAN[shape](np.random.default_rng(7), 1500)
    numbers = frame.select_dtypes("number")
    assert len(cells(stage_of(frame, columns=list(numbers)))) <= 0.001 * numbers.count().sum()


@settings(max_examples=25)
@given(frames, st.floats(0.5, 8), st.floats(0, 3))
def test_the_band_holds_the_expected_value_and_widens_with_the_threshold(frame, threshold, more):
    frame = frame.assign(d=frame["a"] * 2 + frame["c"])
    flags = stage_of(frame, columns=["a", "b", "d"]).flags
    for name in ("a", "b", "d"):
        (lower, upper), (low, high) = (flags.band(name, slice(None), at) for at in (threshold, threshold + more))
        expected = flags.expected(name, slice(None))
        assert np.all((low <= lower) & (lower <= expected) & (expected <= upper) & (upper <= high))
        assert flags.at(name, slice(None))[np.isinf(frame[name])].all()


@pytest.mark.parametrize(
    "values",
    [
        [1.0],
        [np.nan] * 30,
        [5.0] * 30,
        [1e300, -1e300] * 15,
        [1e-300 * i for i in range(30)],
        [1.7e12 + i for i in range(30)],
    ],
    ids=["one row", "blank", "constant", "huge", "tiny", "offset"],
)
def test_a_column_with_little_to_learn_from_flags_nothing(values):
    frame = pd.DataFrame({"x": values, "y": np.arange(len(values)) * 1.5, "note": None})
    assert not cells(stage_of(frame, columns=["x", "y"]))


@needs_reference
@pytest.mark.parametrize("columns", [None, "SalePrice"])
def test_the_three_partial_sales_are_among_the_five_worst_prices_in_ames(columns):
    stage = stage_of(pd.read_csv(REFERENCE / "real" / "ames.csv"), columns=columns)
    rows = stage.flagged_cells("SalePrice")
    assert set(rows[np.argsort(-stage.flags.severity("SalePrice", rows))][:5] + 1) >= {1499, 2181, 2182}
    assert "given Gr Liv Area 5,642" in reason(stage, "SalePrice", 1498)
    if columns is None:
        assert stage.flagged_cells("Garage Yr Blt").tolist() == [2260]


@needs_reference
def test_no_honolulu_distance_is_flagged_unless_it_slipped():
    frame, facts = pd.read_parquet(REFERENCE / "slips" / "nycflights.parquet"), REFERENCE / "slips" / "expected.json"
    slipped = {
        row - 1 for row, name, *_ in json.loads(facts.read_text())["nycflights.parquet"]["slips"] if name == "distance"
    }
    found = set(stage_of(frame).flagged_cells("distance").tolist())
    assert not (found - slipped) & set(frame.index[frame["dest"] == "HNL"])
    assert len(found & slipped) > 0.9 * len(slipped)
