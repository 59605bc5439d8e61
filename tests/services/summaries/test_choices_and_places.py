"""Compare's previews, Impact's groups, and the rows behind a model's plots."""

import numpy as np
import pandas as pd
import pytest

from outlierlab.services.engine import pipeline
from outlierlab.services.frames.conversion import result_frame
from outlierlab.services.recipes.analysis import View
from outlierlab.services.summaries.compare import alternatives
from outlierlab.services.summaries.focus import Focus
from outlierlab.services.summaries.impact import impact, impact_choices
from outlierlab.services.summaries.scatter import nearest_row, rows_within, scatter, score_histogram
from tests.services.engine.test_pipeline import decided, run
from tests.strategies import step

RANDOM = np.random.default_rng(0)
DATA = pd.DataFrame(
    {
        "a": RANDOM.standard_t(3, 3000) + np.linspace(0, 40, 3000) ** 2 / 50,
        "b": RANDOM.standard_t(3, 3000),
        "rooms": RANDOM.choice([1, 2, 3, 9], 3000, p=[0.3, 0.4, 0.27, 0.03]),
        "shop": RANDOM.geometric(0.05, 3000).astype(str),
        "side": RANDOM.choice(["x", "y"], 3000),
    }
)
VIEW = View(column="a", x="a", y="b")


def test_the_score_histogram_follows_row_decisions():
    flagged = Focus(run(DATA, step("mcd")), VIEW).stage.flagged
    verdicts = {"keep": (np.flatnonzero(flagged)[:5] + 1).tolist(), "outlier": [int(np.argmin(flagged)) + 1]}
    histogram = score_histogram(Focus(run(DATA, step("mcd"), **decided(DATA, **verdicts)), VIEW))
    assert histogram.flagged.sum() == flagged.sum() - 4
    assert histogram.flagged.sum() + histogram.ordinary.sum() == len(DATA)
    assert min(histogram.flagged.min(), histogram.ordinary.min()) >= 0


def test_rows_that_are_only_shading_can_be_selected():
    focus = Focus(run(DATA, step("iqr", "trim"), step("mcd")), VIEW.but(step=1))
    left = DATA.loc[focus.stage.table.rows]
    assert scatter(focus).ordinary is None
    inside = left["a"].between(5, 9) & left["b"].between(-1, 0)
    assert rows_within(focus, (9, 5), (-1, 0)) == (left.index[inside] + 1).tolist()
    assert nearest_row(focus, *left.iloc[2000][["a", "b"]]) == left.index[2000] + 1


def test_a_row_beyond_the_axis_is_selected_where_it_is_drawn():
    focus = Focus(run(DATA.assign(a=[1e9, *DATA["a"][1:]]), step("mcd")), VIEW)
    _, high, margin = scatter(focus).axes[0].ends
    assert rows_within(focus, (high, high + margin), (-99, 99)) == [1]
    assert nearest_row(focus, high + 0.6 * margin, DATA["b"][0]) == 1


def test_compare_gives_each_group_s_fences():
    found = alternatives(Focus(run(DATA, step("iqr", group_by=("side",))), VIEW))
    q1, q3 = (DATA.groupby("side")["a"].quantile(share) for share in (0.25, 0.75))
    (own,) = (result for result in found.rules if result.current)
    assert own.upper == pytest.approx((q3 + 1.5 * (q3 - q1)).to_numpy())


def test_compare_gives_a_saved_recipe_s_own_fences():
    saved = run(DATA, step("iqr", "cap")).fitted()
    focus = Focus(pipeline.apply(saved, run(DATA.assign(a=DATA["a"] * 2), step("iqr")).source), VIEW)
    (own,) = (result for result in alternatives(focus).rules if result.current)
    assert (own.lower[0], own.upper[0], own.flagged) == (*focus.fences, focus.stage.count("a"))


@pytest.mark.parametrize("method", ["hampel", "iqr", "mcd"])
@pytest.mark.parametrize("handling", ["flag", "missing"])
def test_each_preview_is_what_using_it_gives(method, handling):
    others = decided(DATA, outlier=[5, 6, 7, 8])
    focus = Focus(run(DATA, step(method, handling), **others), VIEW)
    found = alternatives(focus)
    for result in found.handlings:
        options = result.handling.completed({}, focus.step.detector, focus.before)
        used = result_frame(run(DATA, step(method, result.handling.name, options), **others), DATA)["a"]
        assert (result.rows, result.statistics.mean) == (len(used), pytest.approx(used.mean(), rel=1e-9))
    for result in found.rules:
        assert result.flagged == Focus(run(DATA, step(result.rule.name, handling), **others), VIEW).stage.count("a")


def test_impact_keeps_rows_in_the_group_they_had_before_the_steps():
    steps = step("iqr", "trim", columns=("b",)), step("zscore", "cap", columns=("rooms",)), step("mad", "cap")
    outcome = run(DATA, *steps)
    focus, after = Focus(outcome, VIEW.but(whole=True, impact_by="rooms")), result_frame(outcome, DATA)
    assert 9 not in set(after["rooms"])
    expected = after["a"].groupby(DATA["rooms"].astype(str)).mean().to_dict()
    assert {group.label: group.after.mean for group in impact(focus).groups} == pytest.approx(expected)


def test_impact_opens_on_the_largest_of_the_step_s_own_groups():
    focus = Focus(run(DATA, step("iqr", "cap", group_by=("shop", "side"))), VIEW)
    found, sizes = impact(focus), DATA.groupby(["shop", "side"]).size()
    assert found.by == impact_choices(focus)[0] == "shop and side"
    assert found.group_count == len(sizes)
    assert sorted(group.before.count for group in found.groups) == sorted(sizes.nlargest(30))
