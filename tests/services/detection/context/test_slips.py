"""What `context` says of a flagged cell."""

import re

import numpy as np
import pytest

import outlierlab
from tests.services.detection.context.examples import cells, changed, houses, invoices, people, reason, stage_of, worth


def test_the_reason_has_figures_that_a_reader_can_check():
    frame = houses()
    frame = changed(frame, 11, price=round(frame["price"][11] * 0.31))
    stage, at = stage_of(frame), np.array([11])
    said = re.fullmatch(
        r"price is (\S+); about (\S+) \((\S+) to (\S+)\) is expected, given (.*)", reason(stage, "price", 11)
    )
    value, expected, low, high = (float(number.replace(",", "")) for number in said.groups()[:4])
    assert value == frame["price"][11] < low < expected < high
    assert [expected, low, high] == pytest.approx(
        np.hstack([stage.flags.expected("price", at), *stage.flags.fences("price", at)]), rel=0.005
    )
    assert set(said[5].split(" and ")) == {f"town “{frame['town'][11]}”", f"area {frame['area'][11]:g}"}


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        (1852.4, "written with the decimal point misplaced"),
        (1.8524, "written with the decimal point misplaced"),
        (-185.24, "written with the wrong sign"),
        (815.24, "written with two digits swapped"),
        (785.24, "written with one digit wrong"),
        (185.24 * 2.20462, "written in pounds and not kilograms"),
        (185.24 / 2.54, "written in inches and not centimetres"),
    ],
)
def test_a_slip_is_named_and_can_be_undone(typed, words):
    frame = changed(invoices(), 3, units=7, price=20.5, net=143.5, freight=41.74, total=typed)
    assert reason(stage_of(frame), "total", 3).endswith(f". It may be 185.24, {words}")
    mended = outlierlab.clean(frame, method="context", handling="impute", fill="corrected")
    assert mended.equals(changed(frame, 3, total=185.24))


def test_no_slip_is_named_where_none_fits():
    frame = changed(invoices(), 3, units=7, price=20.5, net=143.5, freight=41.74, total=333.33)
    assert "may be" not in reason(stage_of(frame), "total", 3)
    mended = outlierlab.clean(frame, method="context", handling="impute", fill="corrected")
    assert mended["total"][3] == pytest.approx(185.24, abs=0.02)


def test_where_either_of_two_cells_may_be_wrong_it_says_so():
    frame = people()[["height"]].assign(inches=lambda own: (own["height"] / 2.54).round(2))
    stage = stage_of(changed(frame, 7, height=181.0, inches=64.3))
    ((_, name),) = cells(stage)
    assert reason(stage, name, 7).endswith(f"The error may as well be in {({'height', 'inches'} - {name}).pop()}")


def test_the_card_says_which_cell_a_mark_would_change():
    frame = houses()
    stage = stage_of(changed(frame, 5, price=round(worth(frame)[5] * 1.18)), columns=["price", "views"])
    assert "A mark would fall on price" in stage.flags.explain(np.array([5]), "views")[0]


def test_two_swapped_cells_are_both_named():
    frame = people()
    height, weight = frame.loc[7, ["height", "weight"]]
    swapped = changed(frame, 7, height=weight, weight=height)
    stage = stage_of(swapped)
    assert cells(stage) == {(7, "height"), (7, "weight")}
    assert reason(stage, "height", 7).endswith(f"It may be {height:g}, swapped with weight")
    assert reason(stage, "weight", 7).endswith(f"It may be {weight:g}, swapped with height")
    assert outlierlab.clean(swapped, method="context", handling="impute", fill="corrected").equals(frame)


def test_a_swap_of_values_that_are_each_ordinary_is_named():
    random = np.random.default_rng(0)
    frame = invoices()[[]].assign(mean=random.normal(20, 7, 1000).round(1))
    frame["low"], frame["high"] = ((frame["mean"] + side * random.normal(5, 0.6, 1000)).round(1) for side in (-1, 1))
    stage = stage_of(changed(frame, 7, mean=20, low=25.2, high=14.9))
    assert cells(stage) == {(7, "low"), (7, "high")}
    assert reason(stage, "low", 7).endswith("It may be 14.9, swapped with high")


def test_a_cell_that_is_itself_wrong_or_blank_is_not_cited():
    frame = changed(people(), 7, height=1800, **{"told height": 17.0, "weight": np.nan})
    cited = reason(stage_of(frame), "height", 7)
    assert "told height" not in cited and "given weight" not in cited
