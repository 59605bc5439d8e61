"""Compare, Impact, the grid and the axis, against pandas."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import outlierlab
from outlierlab.services.frames.conversion import result_frame
from outlierlab.services.recipes.analysis import View
from outlierlab.services.summaries.axis import axis_for
from outlierlab.services.summaries.compare import alternatives
from outlierlab.services.summaries.focus import Focus
from outlierlab.services.summaries.impact import impact
from outlierlab.services.summaries.methods import methods_paragraph
from outlierlab.services.summaries.rows import flagged_page
from outlierlab.services.summaries.sentences import caution
from tests.services.engine.test_pipeline import run
from tests.services.stats.test_distribution import of
from tests.strategies import frames, step


def finite(frame):
    return frame.replace([np.inf, -np.inf], np.nan)


@given(frames)
def test_compare_gives_what_each_choice_would_really_do(data):
    found = alternatives(Focus(run(data, step("iqr", "cap")), View(column="a")))
    now = outlierlab.clean(data, method="iqr", columns="a")["is_outlier"]
    for result in found.rules:
        flagged = outlierlab.clean(data, method=result.rule.name, columns="a")["is_outlier"]
        assert (result.flagged, result.shared) == (flagged.sum(), (flagged & now).sum())
        assert result.mean == pytest.approx(data["a"][~flagged].mean())
    for point in found.curve.points[::5]:
        kept = outlierlab.clean(data, method="iqr", columns="a", handling="trim", **point.params)
        assert (point.flagged, point.mean) == (len(data) - len(kept), pytest.approx(kept["a"].mean(), nan_ok=True))
    for result in found.handlings:
        treated = finite(outlierlab.clean(data, method="iqr", columns=["a", "b"], handling=result.handling.name))
        assert (result.rows, result.statistics.mean) == (len(treated), pytest.approx(treated["a"].mean()))


@given(frames, st.sampled_from(["trim", "cap", "impute", "discretise"]))
def test_impact_of_a_whole_recipe_agrees_with_pandas(data, handling):
    outcome = run(data, step("zscore", "trim", columns=("c",), params={"threshold": 1.5}), step("iqr", handling))
    found = impact(Focus(outcome, View(column="a", whole=True, impact_by="group")))
    before, after = finite(data), finite(result_frame(outcome, data))
    for side, frame in (("before", before), ("after", after)):
        expected = frame["a"].groupby(frame["group"].fillna("(blank)")).agg(["sum", "mean", "median", "std"])
        for group in found.groups:
            own = getattr(group, side)
            if own.count:
                assert [own.total, own.mean, own.median, own.sd] == pytest.approx(
                    expected.loc[group.label].tolist(), nan_ok=True, abs=1e-6
                )
        for shift in found.correlations:
            assert getattr(shift, side) == pytest.approx(frame[list(shift.names)].corr().iloc[0, 1], abs=1e-7)


def test_a_sampled_correlation_still_feels_a_single_outlier():
    x = np.random.default_rng(0).normal(size=(2, 200_000))
    data = pd.DataFrame({"a": x[0], "b": x[0] + x[1]})
    data.loc[7, "a"] = 1e4
    (shift,) = impact(Focus(run(data, step("iqr", "trim", params={"threshold": 3})), View(column="a"))).correlations
    assert (shift.before, shift.after) == pytest.approx((data.corr().iloc[0, 1], np.sqrt(0.5)), abs=0.02)


def test_groups_that_change_rank_are_found():
    data = pd.DataFrame({"a": [1, 2, 3, 900, 5, 6, 7, 8], "group": list("xxxxyyyy")})
    found = impact(Focus(run(data, step("iqr", "trim", columns=("a",))), View()))
    assert {group.label: group.ranks for group in found.groups} == {"x": (1, 2), "y": (2, 1)}


def test_rows_with_a_shared_trait_are_told_from_scattered_ones():
    random = np.random.default_rng(1)
    data = pd.DataFrame(
        {"a": random.normal(size=2000), "class": random.choice(["first", "other"], 2000, p=[0.25, 0.75])}
    )
    segment = data.assign(a=data["a"].mask((data["class"] == "first") & (data.index % 10 == 0), 50))
    errors = data.assign(a=data["a"].mask(data.index % 40 == 0, 50))
    traits = [
        impact(Focus(run(d, step("range", columns=("a",), params={"lower": None})), View())).shared.traits
        for d in (segment, errors)
    ]
    share = f"{(data['class'] == 'first').mean():.0%}"
    assert [list(map(str, found)) for found in traits] == [[f"100% have class = first, against {share} overall."], []]


@pytest.mark.parametrize("rows", [1000, 1_200_000])
@pytest.mark.parametrize(("overlapping", "warns"), [(True, False), (False, True)])
def test_the_warning_counts_rows_and_not_cells(rows, overlapping, warns):
    place = np.arange(rows) % 100
    data = pd.DataFrame({"a": 12 + (place < 3), "b": 12 + ((place if overlapping else 99 - place) < 4)})
    assert ("5% of rows" in caution(Focus(run(data, step("range", "cap")), View()))) == warns


@given(frames, st.sampled_from(["row", "old", "c0", "c1"]), st.booleans())
def test_the_grid_pages_through_one_sorted_list(data, field, descending):
    focus = Focus(run(data, step("quantile", "cap", columns=("b",), params={"lower": 0.3, "upper": 0.7})), View())
    whole, count = flagged_page(focus, 0, 500, field, descending)
    assert [
        row for start in range(0, count, 7) for row in flagged_page(focus, start, start + 7, field, descending)[0]
    ] == whole
    values = pd.Series([float(str(row[field]).replace(",", "") or "nan") for row in whole]).dropna()
    assert values.is_monotonic_decreasing if descending else values.is_monotonic_increasing


@given(
    st.lists(st.floats(-(2.0**40), 2.0**40, width=32) | st.integers(-9, 9), min_size=1, max_size=40),
    st.booleans(),
    st.booleans(),
)
def test_an_axis_has_rising_edges_and_at_full_range_holds_every_value(values, log, full):
    axis = axis_for(of(values), log=log, full=full)
    counts = of(values).histogram(axis.edges)
    assert (np.diff(axis.positions) > 0).all()
    assert len(axis.edges) < 100
    assert counts[1:-1].sum() >= (len(values) if full else len(values) / 3)


def test_the_methods_paragraph_states_each_step_and_its_count():
    data = pd.DataFrame({"a": [*range(1, 20), 900], "b": 5})
    assert methods_paragraph(run(data, step("iqr", "trim", columns=("a",), tail="upper"))).endswith(
        "In a, values were flagged if they lay more than 1.5 interquartile ranges beyond the quartiles, "
        "on the upper side only. This removed 1 row (5%). Missing values were left as they were. "
        "The result has 19 rows."
    )
