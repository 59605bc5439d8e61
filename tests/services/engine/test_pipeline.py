"""What the numbers mean, held for every method and handling."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import train_test_split

from outlierlab import InputError
from outlierlab.services.base.cache import Cache, CacheScope
from outlierlab.services.detection.registry import METHODS
from outlierlab.services.detection.rules.iqr import Iqr
from outlierlab.services.engine import pipeline
from outlierlab.services.engine.result import result_table
from outlierlab.services.exports.data import stream
from outlierlab.services.exports.ledger import ledger
from outlierlab.services.frames.conversion import frame_of, result_frame, table_of
from outlierlab.services.recipes.analysis import View
from outlierlab.services.recipes.fitted import FittedRecipe
from outlierlab.services.recipes.recipe import Decision, Recipe, Split
from outlierlab.services.summaries.boxes import before_after
from outlierlab.services.summaries.focus import Focus
from outlierlab.services.summaries.rows import flagged_page
from outlierlab.services.tables.column import Column
from outlierlab.services.tables.table import Table
from tests.services.stats.test_distribution import assert_describes
from tests.strategies import RULE_NAMES, TREATMENTS, frame, frames, step, suits

EVERY_RULE = [(m, h, o) for m in RULE_NAMES for h, o in TREATMENTS if suits(m, h, o)]
EVERY_METHOD = [(m, h, o) for m in METHODS for h, o in TREATMENTS if suits(m, h, o)]


def named(case):
    return "-".join(map(str, case.values())) if isinstance(case, dict) else case


def run(data, *steps, **others):
    return pipeline.fit(Recipe(steps=steps, **others), table_of(data))


def result(data, *steps, **others):
    return result_frame(run(data, *steps, **others), data)


def decided(data, **verdicts):
    decisions = [Decision(row=row, verdict=verdict) for verdict, rows in verdicts.items() for row in rows]
    return {"decisions": decisions, "decided_on": table_of(data).fingerprint}


def lasting(data, limit=2**28):
    """A table as the server holds it, on a cache that outlives the call."""
    cache, plain = CacheScope(Cache(limit)), table_of(data)
    columns = [Column(c.name, c.kind, cache.within(c.name), c.load) for c in plain.columns.values()]
    return Table.of(columns, len(data), cache)


@pytest.mark.parametrize(("method", "handling", "options"), EVERY_RULE, ids=named)
@settings(max_examples=6)
@given(frames, st.sampled_from([None, None, "group"]), st.sampled_from([("a",), ("a", "b")]), st.booleans())
def test_the_screen_equals_the_downloaded_file(method, handling, options, data, group_by, columns, by_hand):
    worst = int(data["a"].abs().idxmax())
    decisions = decided(data, keep=[worst + 1], outlier=[(worst + 1) % len(data) + 1]) if by_hand else {}
    outcome = run(data, step(method, handling, options, columns, group_by=group_by), **decisions)
    file = pd.read_csv(io.BytesIO(b"".join(stream(result_table(outcome), "csv"))))
    for name in ("a", "b", "c"):
        focus = Focus(outcome, View(column=name))
        assert_describes(focus.before, data[name])
        after = file[name]
        if handling == "flag":  # the screen leaves out what the ledger lists for this column
            entries = frame_of(ledger(outcome)).query("action == 'flagged' and column == @name")["row"] - 1
            marked = outcome.parts[0].stages[0].marked_cells.get(name, [])
            gone = after.index.isin([*entries, *marked]) & after.notna()
            after = after[~file["is_outlier"] if outcome.recipe.steps[0].detector.by_row else ~gone]
        assert_describes(focus.after, after)
        shapes, finite = before_after(focus), after[np.isfinite(after.astype(float))]
        assert shapes.after.counts[1:-1].tolist() == np.histogram(finite, shapes.axis.edges)[0].tolist()
        assert shapes.after.counts.sum() == len(finite)
    stage = outcome.parts[0].stages[0]
    assert stage.counts == {name: len(stage.flagged_cells(name)) for name in columns}
    if handling == "flag":
        assert stage.flagged_count == file["is_outlier"].sum()
    elif handling == "trim":
        assert stage.flagged_count == len(data) - len(file)
    elif handling != "discretise":
        for row in flagged_page(Focus(outcome, View()), 0, 50)[0]:
            cell = file[row["column"]][row["row"] - 1]
            shown = {"blank": "nan", "unchanged": row["old"].replace("∞", "inf").replace("blank", "nan")}.get(
                row["new"], row["new"]
            )
            assert float(shown.replace(",", "")) == pytest.approx(cell, rel=1e-5, nan_ok=True)


@pytest.mark.parametrize(("method", "handling", "options"), EVERY_METHOD, ids=named)
def test_blanks_stay_infinities_go_and_nothing_else_moves(method, handling, options):
    data = frame(3)
    data.loc[5, "a"], data.loc[6, ["a", "b"]] = np.inf, np.nan
    after = result(data, step(method, handling, options))
    flagged = result(data, step(method))["is_outlier"]
    assert flagged[5]
    assert not flagged[6]
    assert after.index.tolist() == data.index[~flagged if handling == "trim" else slice(None)].tolist()
    assert after["a"][data["a"].isna()[after.index]].isna().all()
    assert handling == "flag" or not np.isinf(after["a"]).any()
    untouched = ["c", "group"] if handling == "discretise" else list(data.columns)
    pd.testing.assert_frame_equal(after.loc[data.index[~flagged], untouched], data.loc[~flagged, untouched])


@pytest.mark.parametrize(("method", "handling", "options"), EVERY_METHOD, ids=named)
def test_a_saved_recipe_replays_and_learns_nothing_from_test_rows(method, handling, options):
    data = frame(4)
    grouping = {"group_by": "group"} if method in RULE_NAMES else {}
    steps = step(method, handling, options, **grouping), step("iqr", "cap", columns=("c",))
    outcome = run(data, *steps, split=Split())
    loaded = FittedRecipe.from_json(outcome.fitted().to_json(), "recipe")
    pd.testing.assert_frame_equal(
        result_frame(pipeline.apply(loaded, table_of(data)), data), result_frame(outcome, data), check_exact=True
    )
    changed = data.copy()
    changed.loc[outcome.parts[1].table.rows, ["a", "b", "c", "group"]] = [1e9, -7, 42.0, "new"]
    other = run(changed, *steps, split=Split()).fitted()
    assert other.but(split_on=None).to_json() == loaded.but(split_on=None).to_json()


@pytest.mark.parametrize("method", [name for name in METHODS if name != "hampel"])
def test_a_row_gets_the_same_verdict_whatever_comes_with_it(method):
    fitted = run(frame(5), step(method, "impute", {"fill": "knn"}), step(method)).fitted()
    new = frame(6, 40)
    together = result_frame(pipeline.apply(fitted, table_of(new)), new)
    apart = [result_frame(pipeline.apply(fitted, table_of(part)), part) for part in (new[:1], new[1:25], new[25:])]
    pd.testing.assert_frame_equal(pd.concat(apart), together, check_dtype=False, check_exact=True)


def test_bins_of_format_1_keep_the_very_middles_that_later_steps_learned_from():
    data = pd.DataFrame({"a": [20.0, 21.0]})
    saved = run(data, step("iqr", "discretise", {"binning": "edges", "edges": [19.4, 22.2]}, ("a",))).fitted().to_json()
    old = saved.replace('"format": 2', '"format": 1').replace('"tidy"', '"absent"')
    middles = [
        result_frame(pipeline.apply(FittedRecipe.from_json(text, ""), table_of(data)), data) for text in (saved, old)
    ]
    assert [found["a"][0] for found in middles] == [20.8, 20.799999999999997]


def test_each_step_is_fitted_on_the_output_of_the_one_before():
    data, first, second = frame(7), step("iqr", "trim"), step("zscore", "cap", params={"threshold": 1})
    pd.testing.assert_frame_equal(result(data, first, second), result(result(data, first), second))
    pd.testing.assert_frame_equal(result(data, first.but(enabled=False), second), result(data, second))


def test_editing_a_step_recomputes_only_from_there_on(monkeypatch):
    table, fitted_with, fences = lasting(frame(8)), [], Iqr.fences
    monkeypatch.setattr(Iqr, "fences", lambda *call: fitted_with.append(call[2]["threshold"]) or fences(*call))
    for last in (2, 2.5):
        fitted_with.clear()
        steps = [step("iqr", h, params={"threshold": t}) for h, t in (("trim", 4), ("cap", 3), ("cap", last))]
        assert Focus(pipeline.fit(Recipe(steps=steps), table), View(whole=True)).after_of("a").count
    assert set(fitted_with) == {2.5}


def test_dragging_an_early_threshold_does_not_fill_the_cache():
    table, used = lasting(frame(9, 50_000)), []
    for threshold in np.linspace(1, 3, 20):
        steps = [step("iqr", "cap", params={"threshold": threshold}), step("zscore", "cap")]
        Focus(pipeline.fit(Recipe(steps=steps), table), View(whole=True)).after_of("a")
        used.append(table.cache.store.used_bytes)
    assert used[-1] < 1.1 * used[4]


def test_a_cache_too_small_to_hold_anything_changes_no_result():
    data, steps = frame(10), [step("iqr", "trim"), step("mad", "impute", group_by="group")]
    pd.testing.assert_frame_equal(
        result_frame(pipeline.fit(Recipe(steps=steps), lasting(data, 1)), data), result(data, *steps)
    )


@pytest.mark.parametrize("kind", ["random", "stratified"])
def test_a_drawn_split_has_scikit_learns_rows(kind):
    data = frame(11).assign(group=lambda d: d["group"].fillna("x"))
    labels = result(data, step("iqr"), split=Split(kind=kind, column="group", test_size=0.25, seed=7))["split"]
    _, test = train_test_split(
        data, test_size=0.25, random_state=7, stratify=data["group"] if kind != "random" else None
    )
    assert set(labels.index[labels == "test"]) == set(test.index)


def test_a_split_by_time_keeps_a_moment_together_and_one_by_column_follows_it():
    data = pd.DataFrame({"a": range(8), "day": [4, 1, 3, 2, 4, 3, np.nan, 1], "part": list("uuvuuuvu")})
    by_time = result(data, step("iqr", columns=("a",)), split=Split(kind="time", column="day", test_size=0.3))
    assert by_time.index[by_time["split"] == "test"].tolist() == [0, 2, 4, 5]
    by_column = result(data, step("iqr", columns=("a",)), split=Split(kind="column", column="part", test_value="v"))
    assert by_column.index[by_column["split"] == "test"].tolist() == [2, 6]


def test_test_rows_are_kept_and_their_target_is_never_changed():
    data = pd.DataFrame({"a": [1, 2, 3, 4, 90, 99], "b": [1, 2, 3, 4, 90, 99], "part": list("uuuuuv")})
    split = Split(kind="column", column="part", test_value="v")
    assert result(data, step("iqr", "cap"), split=split, target="b").iloc[-1].tolist() == [7, 99, "v", "test"]
    assert result(data, step("iqr", "trim"), split=split).index.tolist() == [0, 1, 2, 3, 5]
    assert result(data, step("iqr", "trim"), split=split.but(trim_test=True)).index.tolist() == [0, 1, 2, 3]


def test_a_step_that_would_leak_the_target_is_refused():
    with pytest.raises(InputError, match="would leak"):
        Recipe.checked({"steps": [step("iqr", "cap", group_by="group")], "split": Split(), "target": "group"})


def test_decisions_override_the_steps_and_stay_with_their_file():
    data = pd.DataFrame({"a": [1, 2, 3, 4, 5, 90, 99.0], "b": 1})
    by_hand = decided(data, keep=[7], outlier=[1])
    wide = {"params": {"upper": 50}}
    assert result(data, step("range", "trim", **wide), **by_hand)["a"].tolist() == [2, 3, 4, 5, 99]
    capped = result(data, step("range", "cap", **wide), **by_hand)
    assert (capped["a"].tolist(), capped.index[capped["is_outlier"]].tolist()) == ([1, 2, 3, 4, 5, 50, 99], [0])
    assert result(data.assign(b=2), step("range", "trim", **wide), **by_hand)["a"].tolist() == [1, 2, 3, 4, 5]


def test_the_next_file_gets_frozen_fences_and_unseen_groups_get_the_overall_ones():
    data = pd.DataFrame({"a": [*range(20), *range(100, 120)], "group": ["x"] * 20 + ["y"] * 20})
    fitted = run(
        data, step("quantile", "cap", columns=("a",), params={"lower": 0, "upper": 1}, group_by="group")
    ).fitted()
    new = pd.DataFrame({"a": 500, "group": ["x", "y", "z", None]})
    assert result_frame(pipeline.apply(fitted, table_of(new)), new)["a"].tolist() == [19, 119, 119, 119]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data.drop(columns="b"), "no column named 'b'"),
        (lambda data: data.drop(columns=["a", "b"]), "no columns named 'a' and 'b'"),
        (lambda data: data.assign(a="text"), "'a' holds text"),
    ],
)
def test_a_missing_or_retyped_column_is_named(change, message):
    with pytest.raises(InputError, match=message):
        pipeline.apply(run(frame(12), step("iqr")).fitted(), table_of(change(frame(12))))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:200], "cannot be used as a recipe"),
        (lambda text: text.replace('"format": 2', '"format": 99'), "needs a newer OutlierLab"),
        (lambda text: text.replace('"a": {', '"z": {'), "does not match its steps"),
        (lambda text: text.replace('"iqr"', '"os.system"'), "no method 'os.system'"),
    ],
)
def test_a_damaged_recipe_gets_its_cause_named(damage, message):
    with pytest.raises(InputError, match=message):
        FittedRecipe.from_json(damage(run(frame(13), step("iqr", "cap")).fitted().to_json()), "recipe.json")
